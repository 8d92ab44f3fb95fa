import { sleep } from '../protocol/async.js';
import { PULSE_MS, type WorkerApi } from '../protocol/rpc.js';
import { randomId } from '../protocol/text.js';

/** Without Web Locks a busy worker looks like a dead one, so it gets this many pulses to answer. */
const PATIENCE = 30;

/**
 * A worker's death fires no event. So while `waiting` holds, the returned function, once called, keeps asking the worker
 * for a sign of life. One that gives none, and no longer holds the lock that it took for the last, is dead.
 */
export function pulseOf(api: WorkerApi, waiting: () => boolean, onDeath: () => void): () => void {
  const name = `deeptab:pulse:${randomId()}`;
  const isBusy = async () => (await navigator.locks.query()).held!.some((lock) => lock.name === name);
  let checking = false;

  async function check(): Promise<void> {
    for (let missed = 0; waiting();) {
      void api.pulse(name).then(() => (missed = -1));
      await sleep(PULSE_MS);
      if (++missed >= (navigator.locks ? 2 : PATIENCE) && !(navigator.locks && (await isBusy())) && missed > 0)
        return onDeath();
    }
  }

  return () => {
    if (checking) return;
    checking = true;
    void check().finally(() => (checking = false));
  };
}
