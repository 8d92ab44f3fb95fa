export { openSandbox } from '../../sandbox/sandbox.js';

declare module '../load.js' {
  interface Chunks {
    sandbox: typeof import('./sandbox.js');
  }
}
