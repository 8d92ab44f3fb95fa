import type { Block, Turn } from '../protocol/content.js';
import { guessTokens } from '../protocol/text.js';
import type { Profile, Run, Session } from './session.js';

/** What some history costs a request. The tokens are a guess. */
interface Weight {
  tokens: number;
  bytes: number;
  images: number;
}

/** The service takes 32 MB and, on some models, 100 images. */
const NEAR_LIMIT = { bytes: 24_000_000, images: 90 };

const weights = new WeakMap<Turn, Weight>();

function add(weight: Weight, block: Block): Weight {
  if (block.type === 'tool_result') return block.content.reduce(add, weight);
  if (block.type === 'image' || block.type === 'document') {
    const { length } = block.source.data;
    const tokens = 1600 + (block.type === 'image' ? 0 : length >> 7);
    return { tokens: weight.tokens + tokens, bytes: weight.bytes + length, images: weight.images + 1 };
  }
  const json = JSON.stringify(block);
  return { ...weight, tokens: weight.tokens + guessTokens(json), bytes: weight.bytes + json.length };
}

/** Each turn is weighed once and remembered, so a turn must not change after this has seen it. */
export function weigh(messages: Turn[]): Weight {
  const total = { tokens: 0, bytes: 0, images: 0 };
  for (const turn of messages) {
    if (!weights.has(turn)) weights.set(turn, turn.content.reduce(add, { tokens: 0, bytes: 0, images: 0 }));
    const { tokens, bytes, images } = weights.get(turn)!;
    total.tokens += tokens;
    total.bytes += bytes;
    total.images += images;
  }
  return total;
}

/** The next request's tokens: the provider's count of the last one, and a guess at what was added since. */
export function contextTokens({ journal }: Session): number {
  const { measured, messages, epoch } = journal.state;
  return (measured.tokens || guessTokens(JSON.stringify(epoch))) + weigh(messages.slice(measured.messages)).tokens;
}

/** The size of context, in tokens, at which it is summarised. */
export function threshold({ run, profile }: { run: Pick<Run, 'limits'>; profile: Profile }): number {
  return Math.min(run.limits.contextTokens, profile.model.contextWindow * 0.85);
}

/** Whether it is time to summarise. It is not where that would free next to nothing. */
export function isCrowded(session: Session): boolean {
  const { messages, measured, epoch } = session.journal.state;
  const { bytes, images } = weigh(messages);
  if (messages.at(-1)?.role !== 'user') return false;
  if (bytes > NEAR_LIMIT.bytes || images > NEAR_LIMIT.images) return true;
  const tokens = contextTokens(session);
  if (!measured.messages || tokens < threshold(session)) return false;
  const kept = guessTokens(JSON.stringify(epoch)) + weigh(messages.slice(0, 1)).tokens;
  return tokens - kept >= Math.min(threshold(session) / 4, (session.profile.model.contextWindow - kept) * 0.6);
}
