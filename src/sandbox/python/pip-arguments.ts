import { decode } from '../../fs/bytes.js';
import { normalize } from '../../fs/path.js';
import type { Invocation } from '../../protocol/sandbox.js';
import type { Job } from '../runtime.js';
import { applies, parseRequirement, type Requirement } from './requirements.js';
import type { Search } from './resolve.js';
import { checkedHash } from './wheels.js';

const LONG: Record<string, string> = {
  '-c': '--constraint',
  '-e': '--editable',
  '-f': '--find-links',
  '-i': '--index-url',
  '-p': '--python',
  '-r': '--requirement',
  '-t': '--target',
  '-U': '--upgrade',
  '-w': '--with',
  '--default-index': '--index-url',
  '--index': '--extra-index-url',
  '--with-requirements': '--requirement',
};

/** Options that take a value and make no difference here. */
const IGNORED =
  /^--(cache-dir|color|format|no-binary|only-binary|progress-bar|python|retries|root-user-action|timeout|trusted-host|upgrade-strategy)$/;

/** What the options of pip or uv, and the requirements files that they name, ask for. */
interface Order extends Required<Omit<Search, 'installed'>> {
  requirements: Requirement[];
  quiet: boolean;
  /** The package that has the command of `uvx`. */
  from?: string;
  flags: Set<string>;
}

/** An order for nothing yet, on the index that pip's or uv's environment variables name, if they do. */
export function newOrder({ env }: Invocation): Order {
  const indexes = [env.PIP_INDEX_URL ?? env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL];
  return { requirements: [], links: [], indexes, upgrade: false, alone: false, quiet: false, flags: new Set() };
}

/** Adds a line of requirements, with its hashes, unless its marker rules it out here. Throws if it is malformed. */
export function want(order: Order, text: string, cwd: string): void {
  const [plain = '', ...given] = text.split(/\s+--hash[= ]sha256:/);
  if (!applies({ marker: plain.split(';')[1] })) return;
  const hashes = given[0] ? given.map((hash) => checkedHash(hash.trim(), plain)) : undefined;
  order.requirements.push({ ...parseRequirement(plain, cwd), hashes });
}

/** A file of the job as text, in UTF-8 or UTF-16. Undefined if there is none. */
export async function readText(path: string, job: Job): Promise<string | undefined> {
  const data = await job.files.read(path);
  // PowerShell saves `pip freeze > requirements.txt` as UTF-16.
  return data && (data[0] === 0xff ? new TextDecoder('utf-16le').decode(data) : decode(data));
}

async function readRequirements(order: Order, path: string, cwd: string, job: Job): Promise<void> {
  if (order.flags.has(path)) return;
  order.flags.add(path);
  const text = await readText(path, job);
  if (text === undefined) throw new Error(`Could not open requirements file: there is no ${path}.`);
  for (const raw of text.replaceAll(/\\\r?\n/g, ' ').split('\n')) {
    const line = raw.replace(/(^|\s)#.*/s, '').trim();
    if (line.startsWith('-')) await takeOption(order, line.split(/\s+/), normalize('..', path), job);
    else if (line) want(order, line, cwd);
  }
}

/** Takes one option, with its value, off the front of `words`. */
export async function takeOption(order: Order, words: string[], cwd: string, job: Job): Promise<void> {
  const [, given = '', attached] = /^(--[^=]*|-.?)=?(.+)?$/s.exec(words.shift()!) ?? [];
  const option = LONG[given] ?? given;
  const value = () => {
    const found = attached ?? words.shift();
    if (found === undefined) throw new Error(`${given} needs a value.`);
    return found;
  };

  if (option === '--requirement') await readRequirements(order, normalize(value(), cwd), cwd, job);
  else if (option === '--with') for (const text of value().split(/,(?=\s*[a-z])(?![^[]*\])/i)) want(order, text, cwd);
  else if (option === '--from') order.from = value();
  else if (option === '--index-url') order.indexes.splice(-1, 1, value());
  else if (option === '--extra-index-url') order.indexes.unshift(value());
  else if (option === '--find-links') order.links.push(placeOf(value(), cwd));
  else if (option === '--no-deps') order.alone = true;
  else if (option === '--upgrade' || option === '--force-reinstall') order.upgrade = true;
  else if (option === '--quiet' || option === '-q') order.quiet = true;
  else if (/^--(constraint|directory|editable|env-file|prefix|project|root|target)$/.test(option)) {
    const remedy = option === '--target' ? ' Leave it out: what pip installs can be imported from any folder.' : '';
    throw new Error(`${given} is not supported in the browser.${remedy}`);
  } else if (IGNORED.test(option)) order.flags.add(`${option}=${value()}`);
  else order.flags.add(option);
}

const placeOf = (place: string, cwd: string) => (/^https?:/i.test(place) ? place : normalize(place, cwd));

/** Where an order may look for packages. `--no-index` and `--offline` leave it no index. */
export function searchOf(order: Order): Omit<Search, 'installed'> {
  return { ...order, indexes: order.flags.has('--no-index') || order.flags.has('--offline') ? [] : order.indexes };
}
