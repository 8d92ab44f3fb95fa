import type { Config } from '../../protocol/config.js';
import type { Packed } from '../../protocol/rpc.js';
import { siteTool } from '../../tools/site.js';
import { Toolbox } from '../../tools/toolbox/toolbox.js';
import type { Load } from '../load.js';

/** `unpack` is the worker's own, since it holds the link to the page. */
export function openToolbox(config: Config, load: Load, unpack: <T>(packed: Packed<T>) => T): Toolbox {
  return new Toolbox(config, {
    mcp: () => load('mcp'),
    search: () => load('skill-search'),
    validator: () => load('validator'),
    siteTool: (packed) => siteTool(unpack(packed)),
  });
}

declare module '../load.js' {
  interface Chunks {
    toolbox: typeof import('./toolbox.js');
  }
}
