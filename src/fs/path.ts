import { AgentError } from '../protocol/errors.js';

/** Where relative paths start. It always exists, and all threads share it. */
export const WORKSPACE = '/workspace';

/**
 * The one form of a path: absolute, NFC, forward slashes, no `.` or `..`, no slash at the end.
 * A relative path starts at `base`. Throws if it would leave the root, or is too long.
 */
export function normalize(path: string, base = WORKSPACE): string {
  if (typeof path !== 'string' || !path || /\p{Cc}/u.test(path)) {
    throw new AgentError(
      'invalid_path',
      `${JSON.stringify(path)} is not a path: give text with no control characters.`,
    );
  }
  const slashed = path.toWellFormed().normalize().replaceAll('\\', '/');
  const names: string[] = [];
  for (const name of (slashed.startsWith('/') ? slashed : `${base}/${slashed}`).split('/')) {
    if (name === '..') {
      if (!names.pop()) throw new AgentError('invalid_path', `${path} leads outside the root. Use a path beneath /.`);
    } else if (name && name !== '.') names.push(name);
  }
  const normal = `/${names.join('/')}`;
  // A longer one could not be named in an export, and would let a glob take minutes over one file.
  if (normal.length > 4096)
    throw new AgentError('invalid_path', 'The path is over 4096 characters. Use a shorter one.');
  return normal;
}

/** What every path beneath `directory` starts with. */
export function prefixOf(directory: string): string {
  return directory === '/' ? '/' : `${directory}/`;
}

/** Whether `path` is `directory` or lies beneath it. */
export function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(prefixOf(directory));
}

/** The directory that holds a normalised path. The root is its own. */
export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

/** The last name in a normalised path. Empty for the root. */
export function basename(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The directories that hold `path`, outermost first, without the root. */
export function ancestors(path: string): string[] {
  const found: string[] = [];
  for (let end = path.indexOf('/', 1); end > 0; end = path.indexOf('/', end + 1)) found.push(path.slice(0, end));
  return found;
}
