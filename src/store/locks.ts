import { queues } from '../protocol/async.js';
import { AgentError } from '../protocol/errors.js';

/** How long to wait for another tab. A lock is never taken from a frozen one, which would write stale data on waking. */
const PATIENCE_MS = 30_000;

const inTurn = queues();

/** Runs `work` while no one else holds the lock `name`. Plain http has no Web Locks, so there it holds within this worker alone. */
export function withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
  return inTurn(name, async () => {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      return await (navigator.locks?.request(name, { signal }, work) ?? work());
    } catch (error) {
      throw error === signal.reason
        ? new AgentError('storage_unavailable', 'Another tab is writing files. Close it, then try again.')
        : error;
    }
  });
}
