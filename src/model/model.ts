import type { Delta, ModelReply, ModelRequest } from '../protocol/content.js';
import { AgentError, type ErrorCode } from '../protocol/errors.js';

/** What the loop needs of a provider. */
export interface Model {
  /** Tells models apart. A thread starts a new epoch when it changes. */
  id: string;
  /** What events call it. */
  name: { provider: string; model: string };
  contextWindow: number;
  /** The output tokens that a request asks for, and the most that it may when that was too few. */
  maxTokens: { usual: number; most: number };
  /** One attempt. It resolves only with a whole reply, and fails with an `AgentError`. */
  generate(request: ModelRequest, signal: AbortSignal, onDelta: (delta: Delta) => void): Promise<ModelReply>;
}

/** A failure that may pass. */
export interface Transient extends AgentError {
  /** `times`: the most retries that are worth making, if fewer than usual. `offline`: the network's return ends the wait. */
  retry: { times?: number; afterMs?: number; offline?: boolean };
}

/** An error that `withRetries` tries again after, within the bounds in `retry`. */
export function transient(code: ErrorCode, message: string, retry: Transient['retry'] = {}): Transient {
  return Object.assign(new AgentError(code, message), { retry });
}

/** The site's own limit is never passed. */
export function outputLimits(contextWindow: number, configured?: number): Model['maxTokens'] {
  const usual = configured ?? Math.min(32_000, Math.floor(contextWindow / 4));
  return { usual, most: configured ?? usual * 2 };
}
