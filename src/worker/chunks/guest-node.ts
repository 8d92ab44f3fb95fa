import { runNode } from '../../sandbox/guest/node/run.js';
import type { Program } from '../../sandbox/guest/program.js';

/** What a guest runs for `node` and its kin. It is loaded in the sandbox only. */
export const program: Program = { run: runNode };
