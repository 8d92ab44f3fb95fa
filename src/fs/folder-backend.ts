import { AgentError, messageOf } from '../protocol/errors.js';
import type { FileInfo } from '../protocol/files.js';
import { directory, type Backend } from './backend.js';
import { inTheWay } from './conflicts.js';
import { basename, parentOf, prefixOf } from './path.js';

type Handle = FileSystemDirectoryHandle | FileSystemFileHandle;

/** A folder on the user's disk. Each file is replaced whole or not at all. */
export function folderBackend(root: FileSystemDirectoryHandle): Backend {
  /** A disk may hold a name in another Unicode form than our paths have. */
  async function child(folder: FileSystemDirectoryHandle, name: string): Promise<Handle | undefined> {
    try {
      return await folder.getFileHandle(name);
    } catch (error) {
      if ((error as Error).name === 'TypeMismatchError') return folder.getDirectoryHandle(name);
      if ((error as Error).name !== 'NotFoundError') throw error;
    }
    if (name === name.normalize('NFD')) return undefined;
    for await (const entry of folder.values()) if (entry.name.normalize() === name) return entry as Handle;
    return undefined;
  }

  async function find(path: string, create?: Handle['kind']): Promise<Handle | undefined> {
    if (path === '/') return root;
    const folder = await find(parentOf(path), create && 'directory');
    if (folder?.kind !== 'directory') return undefined;
    const name = basename(path);
    const found = await child(folder, name);
    if (found || !create) return found;
    return create === 'file'
      ? folder.getFileHandle(name, { create: true })
      : folder.getDirectoryHandle(name, { create: true });
  }

  async function describe(path: string, handle: Handle): Promise<FileInfo> {
    if (handle.kind === 'directory') return directory(path);
    const { size, lastModified } = await handle.getFile();
    return { path, type: 'file', size, modified: lastModified };
  }

  async function walk(path: string, folder: FileSystemDirectoryHandle, deep: boolean): Promise<FileInfo[]> {
    const found: Promise<FileInfo | FileInfo[]>[] = [];
    for await (const entry of folder.values() as AsyncIterable<Handle>) {
      const at = prefixOf(path) + entry.name.normalize();
      found.push(deep && entry.kind === 'directory' ? walk(at, entry, deep) : describe(at, entry));
    }
    return (await Promise.all(found)).flat();
  }

  const explained = <T>(work: () => Promise<T>) =>
    work().catch((error: Error) => {
      if (error.name === 'AgentError') throw error;
      throw error.name === 'NotAllowedError'
        ? new AgentError(
            'permission_denied',
            `The browser has not granted this access to the folder ${root.name}. The user must allow it (requestPermission).`,
          )
        : new AgentError('storage_unavailable', `The folder ${root.name} cannot be used: ${messageOf(error)}`);
    });

  return {
    stat: (path) =>
      explained(async () => {
        const handle = await find(path);
        return handle && describe(path, handle);
      }),
    list: (path, deep) =>
      explained(async () => {
        const handle = await find(path);
        return handle?.kind === 'directory' ? walk(path, handle, deep) : [];
      }),
    read: (path) =>
      explained(async () => {
        const handle = await find(path);
        return handle?.kind === 'file' ? new Uint8Array(await (await handle.getFile()).arrayBuffer()) : undefined;
      }),
    open: (path) =>
      explained(async () => {
        const handle = await find(path);
        return handle?.kind === 'file' ? handle.getFile() : undefined;
      }),
    write: (changes) =>
      explained(async () => {
        for (const { path } of changes.filter(({ data }) => !data)) {
          const [folder, handle] = [await find(parentOf(path)), await find(path)];
          if (handle && folder?.kind === 'directory') await folder.removeEntry(handle.name, { recursive: true });
        }
        for (const { path, data } of changes) {
          if (!data) continue;
          const handle = await find(path, 'file');
          if (handle?.kind !== 'file') throw inTheWay(handle ? 'directory' : 'file');
          const stream = await handle.createWritable();
          await stream.write(data);
          await stream.close();
        }
      }),
  };
}
