import type { System } from '../program.js';
import type { Disk } from './fs/disk.js';
import type { Loop } from './loop.js';

/** What the built-in modules of one run share. */
export interface Context {
  system: Pick<System, 'fetch' | 'shell'>;
  disk: Disk;
  loop: Loop;
  process: NodeJS.Process;
  /** Takes up to `length` bytes of standard input. */
  stdin: (length?: number) => Uint8Array;
  write: (descriptor: 1 | 2, data: Uint8Array) => void;
  /** The error for something that cannot be done here. It is also printed, once, as scripts often swallow errors. */
  refuse: (what: string, why: string) => Error;
}

/** A function that a script passed in, of which nothing is known. */
export type Callback = (...args: unknown[]) => unknown;
