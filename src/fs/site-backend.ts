import type { SiteBackend } from '../protocol/config.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import type { FileInfo } from '../protocol/files.js';
import { childrenOf, directory, type Backend } from './backend.js';
import { toBytes, toStorable } from './bytes.js';
import { checkConflicts } from './conflicts.js';
import { isWithin, normalize, prefixOf } from './path.js';

/** Makes a whole backend of the four functions that a site writes. */
export function siteBackend(site: SiteBackend): Backend {
  const failed = (error: unknown): never => {
    throw new AgentError('storage_unavailable', `The site's storage failed: ${messageOf(error)}`);
  };

  /** The site may hold a name in another Unicode form than our paths have. */
  const spellings = new Map<string, string>();
  const spelt = (path: string) => spellings.get(path) ?? path;
  const learn = async (path: string): Promise<unknown> =>
    path !== path.normalize('NFD') && !spellings.has(path) && beneath('/');

  /** A site may list more than was asked for, and may leave out the leading slash. */
  async function beneath(path: string): Promise<FileInfo[]> {
    await learn(path);
    const files = (await site.list(spelt(path)).catch(failed)).map(({ path: given, size, modified = 0 }): FileInfo => {
      const path = normalize(given, '/');
      const [ours, theirs] = [path.split('/'), `/${given}`.split(/\/+/)];
      if (ours.length === theirs.length && path !== theirs.join('/')) {
        ours.forEach((_, end) => spellings.set(ours.slice(0, end + 1).join('/'), theirs.slice(0, end + 1).join('/')));
      }
      return { path, type: 'file', size, modified };
    });
    return files.filter((file) => file.path.startsWith(prefixOf(path)));
  }

  return {
    async stat(path) {
      if (path === '/') return directory(path);
      const parent = normalize('..', path);
      return childrenOf(parent, await beneath(parent)).find((child) => child.path === path);
    },
    list: async (path, deep) => (deep ? beneath(path) : childrenOf(path, await beneath(path))),
    async read(path) {
      await learn(path);
      const data = await site.read(spelt(path)).catch(failed);
      return data == null ? undefined : toBytes(toStorable(data));
    },
    async write(changes) {
      const { write, remove } = site;
      if (changes.some(({ data }) => !(data ? write : remove))) {
        throw new AgentError('permission_denied', 'This mount is read-only. Write to /workspace instead.');
      }
      const removals = changes.filter(({ data }) => !data);
      const isRemoved = (file: string) => removals.some(({ path }) => isWithin(file, path));
      const existing = (await beneath('/')).map(({ path }) => path);
      checkConflicts(
        changes.flatMap(({ path, data }) => (data ? [path] : [])),
        existing.filter((file) => !isRemoved(file)),
      );
      for (const file of existing.filter(isRemoved)) await remove!(spelt(file)).catch(failed);
      for (const { path, data } of changes) if (data) await write!([spelt(path), await toBytes(data)]).catch(failed);
    },
  };
}
