import { satisfies, valid, validRange } from '@renovatebot/pep440';
import { normalize } from '../../fs/path.js';
import { PYTHON_VERSION } from './release.js';
import { canonical, wheelAt, type Candidate } from './wheels.js';

/** A requirement, as PEP 508 has it. */
export interface Requirement {
  name: string;
  extras: string[];
  specifier: string;
  marker?: string;
  /** The one file that meets it. */
  wheel?: Candidate;
  /** The hashes that a requirements file allows. */
  hashes?: string[];
}

const ENVIRONMENT: Record<string, string> = {
  implementation_name: 'cpython',
  implementation_version: PYTHON_VERSION,
  os_name: 'posix',
  platform_machine: 'wasm32',
  platform_python_implementation: 'CPython',
  platform_release: '',
  platform_system: 'Emscripten',
  platform_version: '',
  python_full_version: PYTHON_VERSION,
  python_version: PYTHON_VERSION.replace(/\.\d+$/, ''),
  sys_platform: 'emscripten',
};

/** By PEP 440, pre-releases included. An empty specifier allows any version, even one that is not valid. */
export function allows(specifier: string, version: string): boolean {
  return !specifier || (!!valid(version) && satisfies(version, specifier, { prereleases: true }));
}

function directWheel(address: string, cwd: string): Candidate {
  const remote = /^https?:\/\//i.test(address);
  const wheel = wheelAt(
    remote ? address : normalize(address.replace(/^file:(\/\/)?/, ''), cwd),
    remote ? 'web' : 'file',
  );
  if (wheel) return wheel;
  throw new Error(`${address} is not a wheel. Nothing can be built from source in the browser.`);
}

/**
 * Reads a requirement, or a wheel's URL or path from `cwd`. The marker is kept, not tested. Throws if it is malformed.
 */
export function parseRequirement(text: string, cwd = '/'): Requirement {
  const cut = text.indexOf(';');
  const head = (cut < 0 ? text : text.slice(0, cut)).trim();
  const marker = cut < 0 ? undefined : text.slice(cut + 1);
  const [, name, extras = '', rest = ''] = /^([a-z\d][\w.-]*)\s*(?:\[([^\]]*)\])?\s*([@(<>=!~].*)?$/i.exec(head) ?? [];
  const wanted = {
    extras: extras
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(canonical),
    marker,
  };

  if (rest.startsWith('@') || (name ? name.endsWith('.whl') : /[/.]/.test(head))) {
    const wheel = directWheel(rest.slice(1).trim() || head, cwd);
    return { ...wanted, name: wheel.name, specifier: '', wheel };
  }
  const specifier = rest.replaceAll(/[()\s]|,\s*$/g, '');
  if (!name || (specifier && !validRange(specifier))) throw new Error(`Invalid requirement: ${text}`);
  return { ...wanted, name: canonical(name), specifier };
}

function compare(left: string, operator: string, right: string): boolean {
  if (operator.endsWith('in')) return right.includes(left) === (operator === 'in');
  if (valid(left) && validRange(operator + right)) return allows(operator + right, left);
  return operator === '!=' ? left !== right : operator.includes('=') && left === right;
}

/** Whether a requirement's marker holds here, for a package that is wanted with `extra`. */
export function applies({ marker }: Pick<Requirement, 'marker'>, extra = ''): boolean {
  if (!marker) return true;
  const tokens: string[] = marker.match(/'[^']*'|"[^"]*"|not\s+in|[\w.]+|[<>=!~]+|\S/g) ?? [];
  const skip = (token: string) => tokens[0] === token && !!tokens.shift();

  function value(token = ''): string {
    const found = /^['"]/.test(token) ? token.slice(1, -1) : { ...ENVIRONMENT, extra }[token.replace('.', '_')];
    if (typeof found !== 'string') throw new Error(`Invalid marker: ${marker}`);
    return found;
  }
  function term(): boolean {
    if (skip('(')) return [either(), skip(')')].every(Boolean);
    const [left, operator = '', right] = tokens.splice(0, 3);
    const read = [left, right].includes('extra') ? canonical : String;
    return compare(read(value(left)), operator, read(value(right)));
  }
  function both(): boolean {
    const first = term();
    return skip('and') ? both() && first : first;
  }
  function either(): boolean {
    const first = both();
    return skip('or') ? either() || first : first;
  }
  return either();
}
