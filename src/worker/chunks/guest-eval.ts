import { interpret } from '../../sandbox/guest/eval/interpreter.js';
import type { Program } from '../../sandbox/guest/program.js';

export const program: Program = { run: interpret };
