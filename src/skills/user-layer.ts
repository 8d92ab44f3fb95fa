import type { Change } from '../fs/backend.js';
import { encode } from '../fs/bytes.js';
import { AgentError } from '../protocol/errors.js';
import { STATE, type Entry } from './entry.js';
import type { Library } from './library.js';

/** In the user's volume: a folder for each skill whose files are kept there. */
export const FILES = '/files';

/** Where the user's volume keeps the files of the skill in `folder`. */
export const rootOf = (folder: string): string => `${FILES}/${folder}`;

/** The change that stores the entry of the user's own skill or, with `null`, removes it. Its files are not touched. */
export function record(folder: string, entry: Entry | null): Change {
  return { path: `${STATE}/own/${folder}`, data: entry && encode(JSON.stringify(entry)) };
}

/** The change that sets or clears a note that the user has turned a skill off, or removed one of the site's. */
export function mark(kind: 'off' | 'removed', folder: string, on: boolean): Change {
  return { path: `${STATE}/${kind}/${folder}`, data: on ? encode('1') : null };
}

/** Erases the user's own version of a skill. */
export function erase(folder: string): Change[] {
  return [record(folder, null), { path: rootOf(folder), data: null }];
}

/** Takes away the top version of a skill: the user's own is erased, and the site's is hidden. */
export function removal(library: Library, folder: string): Change[] {
  const isSites = !library.stored().own.has(folder) && library.layered().site.has(folder);
  return [...erase(folder), mark('off', folder, false), ...(isSites ? [mark('removed', folder, true)] : [])];
}

/** Why a change to a pinned skill is refused, in words for the user and the model alike. */
export const pinnedMessage = (name: string): string =>
  `The site pins the skill "${name}", so it cannot be replaced, changed, removed or turned off. Use another name.`;

/** Throws `permission_denied` if the site pins the skill in `folder`. */
export function refusePinned(library: Library, folder: string): void {
  if (library.pinned.has(folder)) throw new AgentError('permission_denied', pinnedMessage(folder));
}
