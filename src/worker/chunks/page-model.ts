export { pageModel } from '../../model/page-model.js';

declare module '../load.js' {
  interface Chunks {
    'page-model': typeof import('./page-model.js');
  }
}
