import { NO_USAGE, textBlock, type Block, type Delta, type ModelReply, type Usage } from '../protocol/content.js';
import { randomId } from '../protocol/text.js';
import { readEvents } from './events.js';
import type { Refusal } from './failures.js';
import { parseInput } from './json.js';
import type { Reasoning } from './openai-messages.js';
import { ThinkTags } from './think-tags.js';

interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
}

interface Detail {
  type?: string;
  index?: number;
  text?: string | null;
  summary?: string | null;
  signature?: string | null;
}

interface ChatError {
  message?: unknown;
  type?: string | null;
  code?: string | number | null;
  metadata?: { raw?: unknown };
}

/** Mistral sends these in place of a string. */
interface Part {
  text?: string;
  thinking?: Part[];
}

interface Said extends Partial<Record<'refusal' | 'reasoning' | 'reasoning_content', string | null>> {
  content?: string | Part[] | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallDelta[] | null;
}

interface Chunk {
  choices?: {
    delta?: Said;
    finish_reason?: string | null;
  }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number | null; cache_write_tokens?: number | null } | null;
  } | null;
  error?: unknown;
}

interface OpenCall {
  index?: number | null;
  id?: string | null;
  name: string;
  json: string;
}

const STOPS = new Map([
  ['length', 'max_tokens'],
  ['content_filter', 'refusal'],
]);
/** Some servers say `stop` after calls too. */
const FINISHED = ['stop', 'tool_calls', 'tool_call', 'function_call', 'eos', 'eos_token', 'end_turn', 'stop_sequence'];
/** OpenRouter's and vLLM's words for a reply that they gave up on. */
const BROKEN = ['error', 'abort'];

/** Gathers a streamed completion, or the error in its place. Undefined if it breaks off. `heard` is called as bytes come. */
export async function readCompletion(
  response: Response,
  onDelta: (delta: Delta) => void,
  heard: () => void,
): Promise<ModelReply | Refusal | undefined> {
  const { ok, status, headers } = response;
  if (!ok || headers.get('content-type')?.includes('/json')) {
    const text = await response.text().catch(() => '');
    if (!ok) return { ...toRefusal(text), status, headers };
    return parseInput(text)?.error ? toRefusal(text) : undefined;
  }

  const completion = new Completion(onDelta);
  let refusal: Refusal | undefined;
  let done = false;
  function onEvent({ data }: { data: string }): void {
    done ||= data.trim() === '[DONE]';
    if (done || !data) return;
    const chunk = JSON.parse(data) as Chunk;
    if (!chunk.error) return completion.add(chunk);
    refusal = toRefusal(data);
    throw new Error(refusal.message);
  }
  return readEvents(response, onEvent, heard).then(
    () => completion.reply(),
    () => (done ? completion.reply() : refusal),
  );
}

/** Reads an error's body. Servers differ in where they put the message, and some give the status as the code. */
function toRefusal(text: string): Refusal {
  const body = parseInput(text);
  const error = body?.error ?? body ?? text;
  const { message, type, code, metadata }: ChatError = typeof error === 'object' ? error : { message: error };
  return {
    message: [typeof message === 'string' ? message : text, typeof metadata?.raw === 'string' && metadata.raw]
      .filter(Boolean)
      .join(': '),
    type,
    ...(typeof code === 'number' ? { status: code } : { code }),
  };
}

/** A reply while it is streamed. */
class Completion {
  readonly #onDelta: (delta: Delta) => void;
  readonly #reasoning: Reasoning & { details?: Detail[] } = { type: 'thinking', thinking: '', signature: '' };
  readonly #calls: OpenCall[] = [];
  readonly #tags = new ThinkTags();
  #latest?: OpenCall;
  #text = '';
  #declined = '';
  #finish?: string;
  #usage = NO_USAGE;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  add({ choices, usage }: Chunk): void {
    if (usage) this.#usage = toUsage(usage);
    const choice = choices?.[0];
    this.#finish = choice?.finish_reason?.toLowerCase() || this.#finish;
    if (!choice?.delta) return;
    const { content, refusal, reasoning, reasoning_content, reasoning_details, tool_calls } = choice.delta;
    // A server may send the same words under more than one of these names.
    const thought =
      reasoning_content || reasoning || reasoning_details?.map(({ text, summary }) => text ?? summary).join('');
    if (thought) {
      this.#reasoning.field ??= reasoning_content ? 'reasoning_content' : 'reasoning';
      this.#say({ type: 'thinking', delta: thought });
    }
    for (const detail of reasoning_details ?? []) this.#addDetail(detail);
    for (const { text, thinking } of Array.isArray(content) ? content : [{ text: content }]) {
      for (const part of thinking ?? []) if (part.text) this.#say({ type: 'thinking', delta: part.text });
      if (text) for (const delta of this.#tags.split(text)) this.#say(delta);
    }
    this.#declined += refusal ?? '';
    for (const call of tool_calls ?? []) this.#addCall(call);
  }

  #say(delta: Delta): void {
    if (delta.type === 'text') this.#text += delta.delta;
    else this.#reasoning.thinking += delta.delta;
    this.#onDelta(delta);
  }

  /** A signature covers a whole text, so its pieces are joined again. */
  #addDetail(detail: Detail): void {
    const details: Detail[] = (this.#reasoning.details ??= []);
    const last = details.at(-1);
    const field = detail.type === 'reasoning.text' ? 'text' : detail.type === 'reasoning.summary' && 'summary';
    if (!field || !last || last.type !== detail.type || last.index !== detail.index || last.signature) {
      details.push(detail);
      return;
    }
    last[field] = (last[field] ?? '') + (detail[field] ?? '');
    if (detail.signature) last.signature = detail.signature;
  }

  /** Servers leave out the id, the index or both, give every call the same one, and repeat the name in each piece. */
  #addCall({ index, id, function: piece }: CallDelta): void {
    const { name, arguments: input } = piece ?? {};
    const json = typeof input === 'string' ? input : input ? JSON.stringify(input) : '';
    const atIndex = (call: OpenCall) => index == null || call.index === index;
    let call = id ? this.#calls.findLast((call) => call.id === id && atIndex(call)) : undefined;
    if (!call) {
      call = index == null ? this.#latest : this.#calls.findLast(atIndex);
      if (id && call?.id && name) call = undefined;
    }
    if (call?.name && name && (call.name !== name || startsAnew(call, json, id))) call = undefined;
    if (!call) this.#calls.push((call = { index, name: '', json: '' }));
    call.id ||= id;
    call.name ||= name ?? '';
    call.json += json;
    this.#latest = call;
  }

  reply(): ModelReply | undefined {
    const finish = this.#finish;
    if (!finish || BROKEN.includes(finish)) return undefined;
    for (const delta of this.#tags.end()) this.#say(delta);
    const content: Block[] = [];
    const malformed: string[] = [];
    if (this.#reasoning.thinking || this.#reasoning.details) content.push(this.#reasoning);
    if (this.#text) content.push(textBlock(this.#text));
    const ids = new Set<string>();
    for (const call of this.#calls) {
      const id = call.id && !ids.has(call.id) ? call.id : `call_${randomId()}`;
      const input = call.json.trim() ? parseInput(call.json) : {};
      ids.add(id);
      if (!input) malformed.push(id);
      content.push({ type: 'tool_use', id, name: call.name, input: input ?? {} });
    }
    const ended = this.#calls.length ? 'tool_use' : 'end_turn';
    const stop = this.#declined ? 'refusal' : FINISHED.includes(finish) ? ended : (STOPS.get(finish) ?? finish);
    return { content, stop, usage: this.#usage, detail: this.#declined || undefined, malformed };
  }
}

/** Whether a piece that repeats a call's name begins another call: the first one's input is whole already. */
function startsAnew(call: OpenCall, json: string, id: CallDelta['id']): boolean {
  return (json ? /^\s*\{/.test(json) : !id) && /\}\s*$/.test(call.json.slice(-8)) && !!parseInput(call.json);
}

function toUsage({ prompt_tokens, completion_tokens, prompt_tokens_details }: NonNullable<Chunk['usage']>): Usage {
  const cacheReadTokens = prompt_tokens_details?.cached_tokens ?? 0;
  const cacheWriteTokens = prompt_tokens_details?.cache_write_tokens ?? 0;
  return {
    inputTokens: Math.max(0, (prompt_tokens ?? 0) - cacheReadTokens - cacheWriteTokens),
    outputTokens: completion_tokens ?? 0,
    cacheReadTokens,
    cacheWriteTokens,
  };
}
