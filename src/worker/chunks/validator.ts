export { findFault } from '../../agent/validate.js';

declare module '../load.js' {
  interface Chunks {
    validator: typeof import('./validator.js');
  }
}
