import { runNode } from '../../sandbox/guest/node/run.js';
import type { Program } from '../../sandbox/guest/program.js';

export const program: Program = { run: runNode };
