import { sleep } from '../protocol/async.js';
import type { WorkerApi } from '../protocol/rpc.js';
import { randomId } from '../protocol/text.js';

const PULSE_MS = 500;
/** How many pulses a worker may take to answer: one that was idle, and one that may be busy. */
const PATIENCE = { idle: 6, busy: 60 };

/**
 * A worker's death fires no event. So while `waiting` holds, the worker holds a Web Lock, which only its death lets go.
 * Without Web Locks it must keep answering. The returned function starts that, and resolves when work may be sent.
 * An idle worker holds no lock, since that would keep the page out of the back-forward cache.
 */
export function pulseOf(api: WorkerApi, waiting: () => boolean, onDeath: () => void): () => Promise<void> {
  let armed: Promise<void> | undefined;

  async function check(name: string, holding: Promise<void>): Promise<void> {
    let missed = 0;
    let held = false;
    void holding.then(() => (held = true));
    do {
      await sleep(PULSE_MS);
      if (held && navigator.locks) {
        if (!(await navigator.locks.query()).held!.some((lock) => lock.name === name)) return onDeath();
      } else if (++missed > (held ? PATIENCE.busy : PATIENCE.idle)) return onDeath();
      else if (held) void api.hold(name).then(() => (missed = 0));
    } while (waiting());
    armed = undefined;
    void api.hold();
  }

  return () => {
    if (!armed) {
      const name = `deeptab:pulse:${randomId()}`;
      void check(name, (armed = api.hold(name)));
    }
    return armed;
  };
}
