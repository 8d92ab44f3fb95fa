import { unzipSync } from 'fflate';
import { decode } from '../../fs/bytes.js';
import type { Bytes } from '../../protocol/files.js';
import { PLATFORMS, PYTHON_VERSION } from './release.js';

const MINOR = Number(PYTHON_VERSION.split('.')[1]);
const MOST_TEXT_BYTES = 10_000_000;

/** A package that could be installed. */
export interface Candidate {
  name: string;
  version: string;
  /** A path, if the source is `file`. */
  url: string;
  sha256?: string;
  /** The first two are the site's choice. What comes from the `web` is under the network policy. */
  source: 'site' | 'pyodide' | 'web' | 'file';
  /** It is built for another platform. */
  foreign?: boolean;
  /** Its top-level modules, and the names of what it needs, where Pyodide's list gives them. */
  modules?: string[];
  depends?: string[];
  /** It is a zip of shared libraries. */
  libraries?: boolean;
}

/** A package whose file is in the cache. */
export interface Package extends Candidate {
  sha256: string;
  modules: string[];
  /** Its requirements, markers included. */
  requires: string[];
  /** Its commands, each as `module:function`. */
  commands?: Record<string, string>;
  /** The extras that were asked for. */
  extras: string[];
}

/** A package's name as PEP 503 compares it. */
export const canonical = (name: string) => name.toLowerCase().replaceAll(/[-_.]+/g, '-');

function runsHere(pythons: string, abi: string, platforms: string): boolean {
  const suits = (tag: string) => {
    const [, kind, minor] = /^(py|cp)3(\d*)$/.exec(tag) ?? [];
    return kind === 'py' || abi === 'abi3' ? !!kind && Number(minor) <= MINOR : Number(minor) === MINOR;
  };
  return (
    pythons.split('.').some(suits) &&
    ['none', 'abi3', `cp3${MINOR}`].includes(abi) &&
    platforms.split('.').some((platform) => platform === 'any' || PLATFORMS.includes(platform))
  );
}

/** What a wheel's URL or path tells of it, with the hash in a `#sha256=` fragment. Undefined if it names no wheel. */
export function wheelAt(address: string, source: Candidate['source']): Candidate | undefined {
  const [url = '', hash] = address.split('#sha256=');
  const file = url
    .replace(/[?#].*/, '')
    .replace(/.*\//, '')
    .replaceAll(/%2B/gi, '+');
  const [, name, version, pythons, abi, platforms] =
    /^([\w.]+)-([^-]+)(?:-\d[^-]*)?-([^-]+)-([^-]+)-([^-]+)\.whl$/.exec(file) ?? [];
  if (!name || !version) return undefined;
  const sha256 = hash === undefined ? undefined : checkedHash(hash, url);
  return { name: canonical(name), version, url, sha256, source, foreign: !runsHere(pythons!, abi!, platforms!) };
}

/** The SHA-256 in lower case. Throws, naming `of`, unless it is 64 hexadecimal digits. */
export function checkedHash(hash: string, of: string): string {
  if (/^[\da-f]{64}$/i.test(hash)) return hash.toLowerCase();
  throw new Error(`The sha256 given for ${of} is not 64 hexadecimal digits.`);
}

/** The names in a wheel, and the text of the one file that matches. Nothing else is unpacked. */
function readWheel(data: Bytes, url: string, pattern: RegExp): { names: string[]; text: string } {
  const names: string[] = [];
  let found = false;
  try {
    const [file] = Object.values(
      unzipSync(data, {
        filter({ name, originalSize }) {
          names.push(name);
          return !found && (found = pattern.test(name) && originalSize < MOST_TEXT_BYTES);
        },
      }),
    );
    if (file) return { names, text: decode(file) };
  } catch {
    // Not a zip at all.
  }
  throw new Error(`${url} is damaged, or is not a wheel.`);
}

/** The top-level modules of a wheel, its commands, and its `Requires-Dist` lines as written. None of its code is run. */
export function describeWheel(data: Bytes, url: string): Pick<Package, 'modules' | 'requires' | 'commands'> {
  const { names, text } = readWheel(data, url, /^[^/]+\.dist-info\/METADATA$/);
  const tops = names.map((name) => /^(?:[^/]+\.data\/(?:pure|plat)lib\/)?(\w+)(?:\/|\.py$|[^/]*\.so$)/.exec(name)?.[1]);
  const [headers = ''] = text.split(/\r?\n\r?\n/, 1);
  const entries = /^[^/]+\.dist-info\/entry_points\.txt$/;
  const points = names.some((name) => entries.test(name)) ? readWheel(data, url, entries).text : '';
  const section = points.split(/^(?=\[)/m).find((part) => part.startsWith('[console_scripts]')) ?? '';
  const commands = section.matchAll(/^\s*([\w.-]+) *= *([\w.]+:[\w.]+)/gm);
  return {
    commands: Object.fromEntries(Array.from(commands, ([, name, target]) => [name, target])),
    modules: [...new Set(tops)].filter((top) => top !== undefined),
    requires: Array.from(headers.matchAll(/^Requires-Dist: *(.+)$/gim), (match) => match[1]!),
  };
}

/** The default index in a wheel of micropip. */
export function indexOfMicropip(data: Bytes, url: string): string | undefined {
  return /^PYPI_URL = "(.+)"/m.exec(readWheel(data, url, /^micropip\/package_index\.py$/).text)?.[1];
}
