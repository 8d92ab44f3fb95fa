import type { Config } from '../protocol/config.js';
import type { PageTools, ToolsApi } from '../protocol/tools.js';
import type { Toolbox } from '../tools/toolbox/toolbox.js';
import type { Load } from './load.js';
import { unpack } from './page-link.js';

/** The tools that come and go. Their code loads once there is one. */
export interface LazyToolbox {
  api: ToolsApi;
  /** Set once it has loaded. */
  box?: Toolbox;
  /** Resolves when the changes so far are in `box`. */
  ready(): Promise<unknown> | undefined;
}

/** Starts loading at once if the site has servers or added tools, and otherwise at the first `set`. */
export function lazyToolbox(config: Config, load: Load): LazyToolbox {
  async function set(tools: PageTools): Promise<void> {
    const { openToolbox } = await load('toolbox');
    lazy.box ??= openToolbox(config, load, unpack);
    lazy.box.set(tools);
  }
  let latest = config.pageTools;
  let setting: Promise<void> | undefined;
  const lazy: LazyToolbox = {
    ready: () => setting?.catch(() => lazy.api.set(latest)),
    api: {
      set: (tools) => (setting = set((latest = tools))),
      servers: async () => (await lazy.ready(), lazy.box?.servers() ?? []),
    },
  };
  if ([config.mcp, ...Object.values(config.pageTools)].some((some) => Object.keys(some).length))
    lazy.api.set(latest).catch(() => {}); // The first run tries again, and reports it.
  return lazy;
}
