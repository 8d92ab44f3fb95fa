import type { SiteTool } from '../protocol/config.js';
import type { JsonSchema } from '../protocol/content.js';
import type { Packed } from '../protocol/rpc.js';
import type { Connection } from './connection.js';
import { forgetLabels, isSealed, isSecret } from './dom/privacy.js';

interface Registered {
  name: string;
  description: string;
  origin: string;
  window: Window;
  inputSchema?: JsonSchema;
  annotations?: { readOnlyHint?: boolean; consequentialHint?: boolean };
}

/** The part of WebMCP's `document.modelContext` that a client uses. */
export interface ModelContext extends EventTarget {
  getTools(): Promise<Registered[]>;
  executeTool(tool: Registered, input: unknown, options: { signal?: AbortSignal }): Promise<string | null>;
}

/** Gives a function that reads the registered tools and hands them to `publish`. An unchanged tool stays the same one. */
export function watch(
  context: ModelContext,
  connection: Connection,
  publish: (tools: Packed<SiteTool>[]) => void,
): () => Promise<void> {
  let known = new Map<string, { window: Window; pack: Packed<SiteTool> }>();
  let reads = 0;

  return async () => {
    const read = ++reads;
    const tools = (await context.getTools()).filter(isOffered);
    if (read < reads && known.size) return;
    const before = known;
    known = new Map();
    for (const tool of tools) {
      const key = JSON.stringify([tool.name, tool.description, tool.inputSchema, tool.annotations]);
      if (known.has(key)) continue;
      const same = before.get(key)?.window === tool.window ? before.get(key) : undefined;
      known.set(key, same ?? { window: tool.window, pack: connection.pack(toSiteTool(context, tool)) });
      if (same) before.delete(key);
    }
    for (const { pack } of before.values()) connection.release(pack);
    publish(Array.from(known.values(), ({ pack }) => pack));
  };
}

/** A form or a frame can declare a tool, and the agent must not reach a private one that way. */
function isOffered({ name, origin, window: owner }: Registered): boolean {
  if (origin !== window.origin || (owner !== window && owner.frameElement && isSealed(owner.frameElement)))
    return false;
  const form = owner.document.querySelector<HTMLFormElement>(`form[toolname="${CSS.escape(name)}"]`);
  forgetLabels();
  return !form || ![form, ...form.elements].some((element) => isSealed(element) || isSecret(element));
}

function toSiteTool(context: ModelContext, tool: Registered): SiteTool {
  const { name, description, inputSchema = {}, annotations } = tool;
  return {
    spec: { name, description, input_schema: inputSchema },
    readOnly: annotations?.readOnlyHint === true && !annotations.consequentialHint,
    run: async ({ input }, call) => [
      { type: 'text', text: (await context.executeTool(tool, input, { signal: call?.signal })) ?? '' },
    ],
  };
}
