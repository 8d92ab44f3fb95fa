import { interpret } from '../../sandbox/guest/eval/interpreter.js';
import type { Program } from '../../sandbox/guest/program.js';

/** What the guest of the `eval` tool runs. It is loaded in the sandbox only. */
export const program: Program = { run: interpret };
