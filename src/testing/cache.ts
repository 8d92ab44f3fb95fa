import { createHash } from 'node:crypto';
import type { Model } from './models.js';
import { isThinking, type Placed, type Prompt } from './prompt.js';
import { tokensOf } from './tokens.js';
import type { CacheControl, MessagesRequest, Usage } from './types.js';

const LOOK_BACK = 20;
const TTL_MS = { '5m': 300_000, '1h': 3_600_000 };

/** A cache marker, with the index of its block among all the prompt's blocks. */
interface Marker {
  at: number;
  ttl: NonNullable<CacheControl['ttl']>;
  path: string;
}

function allBlocks(prompt: Prompt): Placed[] {
  return [...prompt.tools, ...prompt.system, ...prompt.blocks];
}

/** The request's markers in prompt order. The top-level one stands on the last block that can be cached. */
export function markersOf(request: MessagesRequest, prompt: Prompt): Marker[] {
  const blocks = allBlocks(prompt);
  const markers: Marker[] = [];
  blocks.forEach(({ block, path }, at) => {
    if (block.cache_control) markers.push({ at, ttl: block.cache_control.ttl ?? '5m', path: `${path}.cache_control` });
  });
  const at = blocks.findLastIndex(({ block }) => !isThinking(block));
  if (request.cache_control && markers.at(-1)?.at !== at)
    markers.push({ at, ttl: request.cache_control.ttl ?? '5m', path: 'cache_control' });
  return markers;
}

/** The indices at which a marker can find an earlier entry. A run of calls, or of results, is one step back. */
function reach(blocks: Placed[], from: number): number[] {
  const indices = [];
  for (let at = from, steps = 0; at >= 0 && steps < LOOK_BACK; at--) {
    indices.push(at);
    const type = blocks[at]?.block.type;
    const inRun = (type === 'tool_use' || type === 'tool_result') && type === blocks[at - 1]?.block.type;
    if (!inRun) steps++;
  }
  return indices;
}

/** The prompt cache: which prefixes have been written, and until when. */
export class PromptCache {
  readonly #entries = new Map<string, { expires: number; ttl: Marker['ttl'] }>();

  /** Splits the prompt's tokens into read, written and uncached. Nothing is stored until `commit` is called. */
  account(
    request: MessagesRequest,
    prompt: Prompt,
    model: Pick<Model, 'minCached'>,
  ): { usage: Usage; commit: () => void } {
    const blocks = allBlocks(prompt);
    const markers = markersOf(request, prompt);
    const wanted = new Set(markers.flatMap(({ at }) => reach(blocks, at)));
    const settings = JSON.stringify([request.tool_choice, request.thinking, request.output_config?.effort]);
    const running = createHash('sha1').update(request.model);
    const prefixes = new Map<number, { id: string; tokens: number }>();
    let unread = '';
    let total = 0;
    blocks.forEach(({ block, key }, at) => {
      if (block === prompt.blocks[0]?.block) unread += settings;
      if (!block.defer_loading) unread += key;
      total += tokensOf(block);
      if (!wanted.has(at) || total < model.minCached) return;
      prefixes.set(at, { id: running.update(unread).copy().digest('base64'), tokens: total });
      unread = '';
    });

    const hit = [...prefixes.values()].findLast(({ id }) => (this.#entries.get(id)?.expires ?? 0) > Date.now());
    const stored = new Map<string, Marker['ttl']>(hit && [[hit.id, this.#entries.get(hit.id)?.ttl ?? '5m']]);
    const read = hit?.tokens ?? 0;
    const written = { '5m': 0, '1h': 0 };
    let cached = read;
    for (const { at, ttl } of markers) {
      const prefix = prefixes.get(at);
      if (!prefix) continue;
      stored.set(prefix.id, ttl);
      written[ttl] += Math.max(0, prefix.tokens - cached);
      cached = Math.max(cached, prefix.tokens);
    }
    return {
      usage: {
        input_tokens: total - cached,
        cache_creation_input_tokens: cached - read,
        cache_read_input_tokens: read,
        cache_creation: { ephemeral_5m_input_tokens: written['5m'], ephemeral_1h_input_tokens: written['1h'] },
        output_tokens: 0,
      },
      commit: () => stored.forEach((ttl, id) => this.#entries.set(id, { ttl, expires: Date.now() + TTL_MS[ttl] })),
    };
  }

  clear(): void {
    this.#entries.clear();
  }
}
