export { replaceText } from '../../tools/edit.js';

declare module '../load.js' {
  interface Chunks {
    edit: typeof import('./edit.js');
  }
}
