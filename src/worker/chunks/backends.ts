export { folderBackend } from '../../fs/folder-backend.js';
export { siteBackend } from '../../fs/site-backend.js';
