import { queues } from '../protocol/async.js';

const inTurn = queues();

/** Runs `work` while no one else holds the lock `name`. Plain http has no Web Locks, so there it holds within this worker alone. */
export function withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
  return navigator.locks ? navigator.locks.request(name, work) : inTurn(name, work);
}
