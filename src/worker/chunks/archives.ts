export * from '../../skills/archives.js';

declare module '../load.js' {
  interface Chunks {
    archives: typeof import('./archives.js');
  }
}
