export { folderBackend } from '../../fs/folder-backend.js';
export { siteBackend } from '../../fs/site-backend.js';

declare module '../load.js' {
  interface Chunks {
    backends: typeof import('./backends.js');
  }
}
