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
    const registered = await context.getTools();
    const forms = formFinder();
    const tools = registered.filter((tool) => isOffered(tool, forms));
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
function isOffered({ name, origin, window: owner }: Registered, forms: FormsOf): boolean {
  if (origin !== window.origin) return false;
  for (let frame = owner; frame !== window && frame.frameElement; frame = frame.parent)
    if (isSealed(frame.frameElement)) return false;
  return forms(owner.document)
    .filter((form) => form.getAttribute('toolname') === name)
    .every((form) => ![form, ...fieldsOf(form)].some((element) => isSealed(element) || isSecret(element)));
}

/** A field named "elements" hides the form's own member. */
const fieldsOf = (form: Element) =>
  Reflect.get(HTMLFormElement.prototype, 'elements', form) as HTMLFormControlsCollection;

type FormsOf = (root: Document | ShadowRoot) => Element[];

/** Gives a function that finds the forms that declare a tool, in open shadow roots too, as the page is now. */
function formFinder(): FormsOf {
  forgetLabels();
  const found = new Map<Node, Element[]>();
  return function formsOf(root) {
    if (!found.has(root)) {
      const inner = [...root.querySelectorAll('*')].flatMap(({ shadowRoot }) =>
        shadowRoot ? formsOf(shadowRoot) : [],
      );
      found.set(root, [...root.querySelectorAll('form[toolname]'), ...inner]);
    }
    return found.get(root)!;
  };
}

function toSiteTool(context: ModelContext, tool: Registered): SiteTool {
  const { name, description, inputSchema = {}, annotations } = tool;
  return {
    spec: { name, description, input_schema: inputSchema },
    readOnly: annotations?.readOnlyHint === true && !annotations.consequentialHint,
    async run({ input }, call) {
      // The browser reports no change when a form becomes private.
      if (!isOffered(tool, formFinder())) throw new Error('It works a private form, which only the user can do.');
      return [{ type: 'text', text: (await context.executeTool(tool, input, { signal: call?.signal })) ?? '' }];
    },
  };
}
