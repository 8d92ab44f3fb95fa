import { AgentError } from '../protocol/errors.js';
import { ancestors } from './path.js';

/** Throws if, with `written` added to the files `kept`, some path would be both a file and a directory. */
export function checkConflicts(written: string[], kept: Iterable<string>): void {
  const files = new Set([...kept, ...written]);
  for (const path of files) {
    const clash = path === '/' ? path : ancestors(path).find((ancestor) => files.has(ancestor));
    if (clash !== undefined) throw inTheWay(written.includes(clash) ? 'directory' : 'file');
  }
}

/** The `invalid_path` error for a write that `what` blocks. Its message names no path. */
export function inTheWay(what: 'file' | 'directory'): AgentError {
  return new AgentError(
    'invalid_path',
    what === 'directory'
      ? 'A directory is in the way of this file. Write to a path inside it, or remove it first.'
      : 'A file is in the way of a directory in this path. Choose another path, or remove the file first.',
  );
}
