import type { Config, SiteTool } from '../protocol/config.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import type { Packed } from '../protocol/rpc.js';
import type { McpState, PageTools } from '../protocol/tools.js';
import type { Connection } from './connection.js';
import { invalid } from './invalid.js';
import { BUILTINS, type AgentOptions } from './options.js';
import { toSiteTools, type Tool } from './tool.js';
import type { ModelContext } from './webmcp.js';

/** The tools that come and go. No change here restarts the conversation or its cache. */
export interface AgentTools {
  /**
   * Adds tools, each in place of any of the site's with its name, or throws `invalid_options` and adds none.
   * Returns a function that removes those of them that have not been replaced since.
   */
  add(...tools: Tool[]): () => void;
  /** Removes one of the site's tools, whether added or given to `createAgent`. A call to it answers "unavailable". */
  remove(name: string): void;
  /** Where each MCP server stands. It waits briefly for those that are connecting, and tries failed ones again. */
  servers(): Promise<McpState[]>;
}

/** `starting` gives the tools' part of the configuration for a worker that is about to start. Until then none is told. */
export function toolsHandle(connection: Connection, own: SiteTool[], { page, webmcp: picksUp }: AgentOptions) {
  const added = new Map<string, Packed<SiteTool>>();
  const removed = new Set<string>();
  const context = picksUp !== false && (globalThis.document as { modelContext?: ModelContext })?.modelContext;
  let webmcp: Packed<SiteTool>[] = [];
  let watcher: Promise<() => Promise<void>> | undefined;
  let told = false;

  function snapshot(): PageTools {
    told = true;
    return { added: [...added.values()], webmcp, removed: [...removed, ...added.keys()] };
  }

  /** Changes made in one go are sent as one, ahead of any later call. */
  function tell(): void {
    if (told) connection.call((api) => api.tools.set(snapshot())).catch(warn);
    told = false;
  }

  function drop(name: string): void {
    if (added.has(name)) connection.release(added.get(name)!);
    added.delete(name);
    tell();
  }

  async function pickUp(): Promise<void> {
    if (!context || !(watcher ?? (await context.getTools()).length)) return;
    watcher ??= import('./webmcp.js').then(({ watch }) =>
      watch(context, connection, (tools) => ((webmcp = tools), tell())),
    );
    await (
      await watcher
    )();
  }
  const onChange = () => pickUp().catch(warn);

  const handle: AgentTools = {
    add(...tools) {
      const taken = tools.find((tool) => BUILTINS.includes(tool?.name));
      if (taken) throw invalid(`Only createAgent can replace the built-in tool ${taken.name}.`);
      const packs = toSiteTools(tools).map((tool) => connection.pack(tool));
      for (const pack of packs) {
        drop(pack.data.spec.name);
        added.set(pack.data.spec.name, pack);
      }
      return () => packs.forEach((pack) => added.get(pack.data.spec.name) === pack && drop(pack.data.spec.name));
    },
    remove: (name) => (removed.add(name), drop(name)),
    servers: () => connection.call((api) => api.tools.servers()),
  };

  return {
    handle,
    async starting(): Promise<Pick<Config, 'tools' | 'pageTools'>> {
      if (context) context.addEventListener('toolchange', onChange);
      const [actions] = await Promise.all([page && import('./dom/tools.js').catch(unreachable), onChange()]);
      return { tools: [...(actions ? actions.pageTools(page === 'read') : []), ...own], pageTools: snapshot() };
    },
    close: () => context && context.removeEventListener('toolchange', onChange),
  };
}

function warn(error: AgentError): void {
  if (error.code !== 'closed') console.warn('deeptab: the tools could not be updated.', error);
}

function unreachable(error: unknown): never {
  throw new AgentError('unreachable', `The page tools did not load (${messageOf(error)}). Reload the page.`);
}
