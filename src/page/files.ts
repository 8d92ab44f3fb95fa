import type { AgentFiles } from './api.js';
import type { Connection } from './connection.js';

const WORKSPACE = '/workspace';

/** The files, with the `/tmp` of `thread` if one is given. */
export function filesHandle(connection: Connection, thread?: string): AgentFiles {
  return {
    read: (path) => connection.call((api) => api.files.read(thread, path)),
    readText: (path) => connection.call((api) => api.files.readText(thread, path)),
    write: (path, data) => connection.call((api) => api.files.write(thread, [[path, data]])),
    writeAll: (files) => connection.call((api) => api.files.write(thread, Object.entries(files))),
    list: (path = WORKSPACE) => connection.call((api) => api.files.list(thread, path)),
    glob: (pattern, path = WORKSPACE) => connection.call((api) => api.files.glob(thread, pattern, path)),
    grep: (pattern, options = {}) =>
      connection.call((api) =>
        api.files.grep(thread, pattern, typeof options === 'string' ? { path: options } : options),
      ),
    remove: (path) => connection.call((api) => api.files.remove(thread, path)),
  };
}
