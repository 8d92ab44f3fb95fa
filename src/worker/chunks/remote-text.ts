export * from '../../skills/remote-text.js';

declare module '../load.js' {
  interface Chunks {
    'remote-text': typeof import('./remote-text.js');
  }
}
