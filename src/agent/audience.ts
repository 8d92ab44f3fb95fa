import { deferred } from '../protocol/async.js';
import { AgentError } from '../protocol/errors.js';
import type { AgentEvent } from '../protocol/events.js';
import type { RunResult } from '../protocol/thread.js';
import type { Run } from './session.js';

/** Those in this tab who wait for a thread's run to end, whichever tab drives it. */
export class Audience {
  /** The callers' ids. It is replaced, never changed, so that a batch of events keeps those that it was for. */
  runs: number[] = [];
  /** The user acted in this tab, so it is to go on with the run even if no caller waits. */
  isHeir = false;
  checkOutput: Run['checkOutput'];
  readonly outcome = deferred<RunResult>();

  /** Settles the outcome if `event` is a run's last, and says whether it was. */
  concludes(event: AgentEvent): boolean {
    if (event.type === 'end') this.outcome.resolve(event.result);
    else if (event.type === 'error') this.outcome.reject(new AgentError(event.error.code, event.error.message));
    else return false;
    return true;
  }
}
