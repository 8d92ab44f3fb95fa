import type { PageFunction, SiteTool } from './config.js';
import type { ToolInput } from './content.js';
import type { Packed } from './rpc.js';

/** An MCP server, as the worker reaches it. */
export interface McpConfig {
  url: string;
  headers?: Record<string, string>;
  token?: string | PageFunction<{ refresh: boolean }, string | undefined>;
  timeoutSeconds?: number;
}

/** Where an MCP server stands. */
export interface McpState {
  /** Its key in the `mcp` option. */
  name: string;
  status: 'connecting' | 'connected' | 'failed';
  /** The revision of the protocol that it speaks. */
  protocol?: string;
  /** The names of its tools, as the model, `interruptOn` and events have them. */
  tools: string[];
  /** What was left out of its list, and why. */
  warnings: string[];
  /** The cause and the remedy, when the status is `failed`. */
  error?: string;
}

/** What the page has done to its tools since `createAgent`. */
export interface PageTools {
  added: Packed<SiteTool>[];
  webmcp: Packed<SiteTool>[];
  /** The tools of `createAgent` with these names are removed or replaced. */
  removed: string[];
}

/** The tools that come and go, as the worker offers them to the page. */
export interface ToolsApi {
  set(tools: PageTools): Promise<void>;
  servers(): Promise<McpState[]>;
}

/** The call that a well-formed `call_tool` stands for. Any other call stands for itself. */
export function unwrapCall(call: { name: string; input: ToolInput }): { name: string; input: ToolInput } {
  const { name, input = {} } = call.input;
  return call.name === 'call_tool' && typeof name === 'string' && {}.toString.call(input) === '[object Object]'
    ? unwrapCall({ name, input: input as ToolInput })
    : call;
}
