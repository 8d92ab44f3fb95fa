import { transfer } from 'comlink';
import type { FileData } from '../protocol/files.js';
import type { AgentFiles } from './api.js';
import type { Connection } from './connection.js';

const WORKSPACE = '/workspace';
const HANDED_OVER = 8_000_000;

/** The files, with the `/tmp` of `thread` if one is given. */
export function filesHandle(connection: Connection, thread?: string): AgentFiles {
  /** Takes the bytes as they are now, since the call is posted later. */
  const write = async (files: [string, FileData][]) => {
    const copies = files.map(([path, data]): [string, FileData] => [
      path,
      data instanceof Uint8Array ? new Uint8Array(data) : data instanceof ArrayBuffer ? data.slice(0) : data,
    ]);
    // Large copies are handed over, so the page has none to send again.
    const large = copies.flatMap(([, data]) => {
      const buffer = data instanceof Uint8Array ? data.buffer : data;
      return buffer instanceof ArrayBuffer && buffer.byteLength > HANDED_OVER ? [buffer] : [];
    });
    return connection.call((api) => api.files.write(thread, transfer(copies, large)), !large.length);
  };
  return {
    read: (path) => connection.call((api) => api.files.read(thread, path)),
    readText: (path) => connection.call((api) => api.files.readText(thread, path)),
    write: (path, data) => write([[path, data]]),
    writeAll: (files) => write(files instanceof Map ? [...files] : Object.entries(files)),
    list: (path = WORKSPACE) => connection.call((api) => api.files.list(thread, path)),
    glob: (pattern, path = WORKSPACE) => connection.call((api) => api.files.glob(thread, pattern, path)),
    grep: (pattern, options = {}) =>
      connection.call((api) =>
        api.files.grep(thread, pattern, typeof options === 'string' ? { path: options } : options),
      ),
    remove: (path) => connection.call((api) => api.files.remove(thread, path)),
  };
}
