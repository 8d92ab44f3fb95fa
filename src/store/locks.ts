import { queues } from '../protocol/async.js';

const inTurn = queues();

/**
 * Runs `work` while no one else holds the lock `name`. `signal` ends the wait for it.
 * Plain http has no Web Locks, so there the lock holds within this worker alone.
 */
export function withLock<T>(name: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  return navigator.locks ? navigator.locks.request(name, { signal }, work) : inTurn(name, work);
}
