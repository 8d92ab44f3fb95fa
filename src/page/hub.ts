import type { AgentEvent } from '../protocol/events.js';
import type { EventBatch } from '../protocol/rpc.js';

type Listener = (event: AgentEvent, threadId: string) => void;

/** Hands the worker's events to the runs and the subscribers that they are for. */
export class Hub {
  readonly runs = new Map<number, { push(events: AgentEvent[]): void }>();
  readonly #listeners = new Set<{ thread?: string; listener: Listener }>();
  #runIds = 0;

  newRunId(): number {
    return ++this.#runIds;
  }

  /** With no thread, it hears of every run that this agent drives. */
  subscribe(thread: string | undefined, listener: Listener): () => void {
    const subscription = { thread, listener };
    this.#listeners.add(subscription);
    return () => void this.#listeners.delete(subscription);
  }

  deliver({ thread, runs, events, runsOnly }: EventBatch): void {
    for (const id of runs) this.runs.get(id)?.push(events);
    if (runsOnly) return;
    for (const event of events) {
      for (const subscription of this.#listeners) {
        try {
          if (subscription.thread ? subscription.thread === thread : runs.length) subscription.listener(event, thread);
        } catch (error) {
          reportError(error);
        }
      }
    }
  }
}
