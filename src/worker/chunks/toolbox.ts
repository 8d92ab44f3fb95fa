export * from '../../tools/toolbox/toolbox.js';

declare module '../load.js' {
  interface Chunks {
    toolbox: typeof import('./toolbox.js');
  }
}
