import { abortable, sleep } from '../protocol/async.js';
import { toFailure, type Failure } from '../protocol/errors.js';
import type { Transient } from './model.js';

/** A server that asks for a longer wait than this gets an error instead, so that nobody sits out an hour unawares. */
const LONGEST_WAIT = 5 * 60_000;

/** Repeats `attempt` while it fails with a transient error, waiting as the server asks or else twice as long each time. */
export async function withRetries<T>(
  attempt: () => Promise<T>,
  retries: number,
  signal: AbortSignal,
  onRetry: (retry: { attempt: number; delayMs: number; error: Failure }) => void,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      const { retry } = error as Partial<Transient>;
      if (!retry || failures >= Math.min(retries, retry.times ?? retries)) throw error;
      const delayMs = retry.afterMs ?? Math.round(Math.min(500 * 2 ** failures, 16_000) * (1 - Math.random() / 4));
      if (delayMs > LONGEST_WAIT) throw error;
      onRetry({ attempt: failures + 1, delayMs, error: toFailure(error) });
      // Not every browser tells a worker that the network is back.
      const tick = retry.offline ? 250 : delayMs;
      for (let left = delayMs; left > 0; left -= tick) {
        await abortable(sleep(tick), signal);
        if (navigator.onLine) break;
      }
    }
  }
}
