import { decode, isBinary } from '../fs/bytes.js';
import type { SiteTool } from '../protocol/config.js';
import { textBlock, type Content, type JsonSchema } from '../protocol/content.js';
import { toMedia } from '../protocol/media.js';
import { invalid } from './invalid.js';
import { compileSchema, type Infer, type Schema } from './schema.js';

/** What a tool's `run` gets besides its input. */
export interface ToolCallContext {
  /** Aborts when the run is stopped. */
  signal: AbortSignal;
  /** Names this call, also after a reload. */
  callId: string;
}

/** One of the site's own tools. Make it with `tool`. */
export interface Tool<Input = unknown> {
  /** Letters, digits, `_` and `-`. */
  name: string;
  description: string;
  /** A schema of an object. Default: no parameters. */
  input?: Schema;
  /** It has no side effects: it needs no approval, runs in parallel, and may run again after a reload. */
  readOnly?: boolean;
  /** Runs on the page. Returns text, a value to send as JSON, a Response, or bytes (text, an image or a PDF). */
  run(input: Input, context: ToolCallContext): unknown;
}

/** Defines a tool whose `run` is typed from its `input` schema. */
export function tool<const S extends Schema>(definition: Tool<Infer<S>> & { input?: S }): Tool<Infer<S>> {
  return definition;
}

/** Refuses what the model service would: one bad declaration would fail every request. */
export function toSiteTools(tools: Tool[]): SiteTool[] {
  const twice = tools.find(({ name }, index) => tools.findIndex((other) => other.name === name) !== index);
  if (twice) throw invalid(`Two tools are named ${twice.name}. Rename one.`);
  return tools.map(toSiteTool);
}

function toSiteTool(tool: Tool): SiteTool {
  const { name, description, input = { type: 'object', properties: {} }, readOnly = false } = tool;
  const refuse = (fault: string) => invalid(`The tool ${JSON.stringify(name)} ${fault}.`);
  if (typeof name !== 'string' || !/^[\w-]{1,128}$/.test(name))
    throw refuse('needs a name of 1 to 128 letters, digits, _ and -');
  if (name === 'call_tool') throw refuse('cannot be replaced');
  if (typeof description !== 'string' || typeof tool.run !== 'function')
    throw refuse('needs a description and a run function');
  const misplaced = Object.keys(tool).find((key) => /^(input_?schema|parameters|schema)$/i.test(key));
  if (misplaced && !tool.input) throw refuse(`has ${misplaced}. Give its schema as input`);
  const { json, check, parse } = compileSchema(input, `The input of ${name}`);
  if (json.type !== 'object' || json.oneOf || json.anyOf || json.allOf) {
    throw refuse('needs an input schema of type "object", with no oneOf, anyOf or allOf at its top');
  }
  const odd = Object.keys((json.properties as JsonSchema | undefined) ?? {}).find((key) => !/^[\w.-]{1,64}$/.test(key));
  if (odd !== undefined) throw refuse(`has the parameter "${odd}". Use 1 to 64 letters, digits, _, . and -`);
  return {
    spec: { name, description, input_schema: json },
    readOnly: readOnly === true,
    check,
    run: async ({ input, callId }, call) =>
      toContent(await tool.run(await parse(input), { callId, signal: call!.signal! })),
  };
}

async function toContent(value: unknown): Promise<Content> {
  if (value instanceof Error) throw value;
  if (value instanceof Response && !value.ok) throw new Error(`${value.status} ${await value.text()}`);
  const data = value instanceof Blob || value instanceof Response ? await value.arrayBuffer() : value;
  if (data instanceof ArrayBuffer || data instanceof Uint8Array) {
    const bytes = new Uint8Array(data);
    return [
      toMedia(bytes, 'The result') ??
        textBlock(isBinary(bytes) ? `${bytes.length} bytes of binary data, which cannot be shown.` : decode(bytes)),
    ];
  }
  return [textBlock(typeof value === 'string' ? value : toText(value))];
}

/** The call has had its effect by now, so a value that JSON cannot hold must not make it look failed. */
function toText(value: unknown): string {
  const plain = (_key: string, item: unknown) =>
    typeof item === 'bigint' ? String(item) : item instanceof Map || item instanceof Set ? [...item] : item;
  try {
    return JSON.stringify(value, plain) ?? '';
  } catch {
    return 'The tool ran, but its result is circular.';
  }
}
