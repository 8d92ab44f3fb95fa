export { compact } from '../../agent/compaction.js';
export { fork } from '../../agent/fork.js';
export { repair } from '../../agent/repair.js';
