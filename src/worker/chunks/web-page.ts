export { readWebPage } from '../../sandbox/web-page.js';
