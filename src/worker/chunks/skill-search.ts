export * from '../../skills/search.js';

declare module '../load.js' {
  interface Chunks {
    'skill-search': typeof import('./skill-search.js');
  }
}
