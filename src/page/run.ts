import { deferred } from '../protocol/async.js';
import type { AgentEvent } from '../protocol/events.js';
import type { RunResult } from '../protocol/thread.js';
import type { Run } from './api.js';

/** A run as its caller holds it. It keeps its events, so that an iteration that starts late misses none. */
export class RunHandle<Output> implements Run<Output> {
  readonly result: Promise<RunResult<Output>>;
  /** Whether the worker has taken the run on. */
  begun = false;
  readonly #events: AgentEvent[] = [];
  #more = deferred();
  #over = false;

  constructor(result: Promise<RunResult<Output>>) {
    this.result = result;
    const finish = () => {
      this.#over = true;
      this.#more.resolve();
    };
    result.then(finish, finish);
  }

  push(events: AgentEvent[]): void {
    this.begun = true;
    for (const event of events) this.#events.push(event);
    this.#more.resolve();
    this.#more = deferred();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<AgentEvent> {
    for (let next = 0; next < this.#events.length || !this.#over;) {
      if (next < this.#events.length) yield this.#events[next++]!;
      else await this.#more.promise;
    }
    await this.result;
  }
}
