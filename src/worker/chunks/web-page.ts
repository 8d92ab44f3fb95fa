export { readWebPage } from '../../sandbox/web-page.js';

declare module '../load.js' {
  interface Chunks {
    'web-page': typeof import('./web-page.js');
  }
}
