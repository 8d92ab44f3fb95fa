export { compact } from '../../agent/compaction.js';
export { fork } from '../../agent/fork.js';
export { dropRefused, repair } from '../../agent/repair.js';

declare module '../load.js' {
  interface Chunks {
    upkeep: typeof import('./upkeep.js');
  }
}
