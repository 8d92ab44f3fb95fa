import type { AgentChange, AgentEvent } from '../protocol/events.js';
import type { EventBatch } from '../protocol/rpc.js';

type Listener = (event: AgentEvent, threadId: string) => void;

/** One listener that throws does not keep the others from hearing. */
function tell<Args extends unknown[]>(listener: (...args: Args) => void, ...args: Args): void {
  try {
    listener(...args);
  } catch (error) {
    reportError(error);
  }
}

/** Hands the worker's events to the runs and the subscribers that they are for. */
export class Hub {
  readonly runs = new Map<number, { begun?: boolean; push(events: AgentEvent[]): void }>();
  readonly #listeners = new Set<{ thread?: string; listener: Listener }>();
  readonly #watchers = new Set<{ listener: (change: AgentChange) => void }>();
  /** For each thread, the agents whose deltas no message has replaced yet, by their `parentCallId`. */
  readonly #speaking = new Map<string, Set<string | undefined>>();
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

  watch(listener: (change: AgentChange) => void): () => void {
    const subscription = { listener };
    this.#watchers.add(subscription);
    return () => void this.#watchers.delete(subscription);
  }

  /** The threads that have subscribers. */
  watched(): string[] {
    return [...this.#listeners].flatMap(({ thread }) => thread ?? []);
  }

  /** Whether anyone waits to hear from the worker. */
  hasListeners(): boolean {
    return this.#watchers.size + this.watched().length > 0;
  }

  changed(type: AgentChange['type']): void {
    for (const { listener } of Array.from(this.#watchers)) tell(listener, { type });
  }

  deliver({ thread, runs, events: given, runsOnly, own }: EventBatch): void {
    const events = given.flatMap((event) => [...this.#voided(thread, event), event]);
    for (const id of runs) this.runs.get(id)?.push(events);
    if (runsOnly) return;
    for (const event of events) {
      for (const subscription of this.#listeners) {
        if (subscription.thread ? subscription.thread === thread : own) tell(subscription.listener, event, thread);
      }
    }
  }

  /** A tab or a worker that goes away in the middle of a reply cannot take back its deltas, so what follows does. */
  #voided(thread: string, event: AgentEvent): AgentEvent[] {
    const speaking = this.#speaking.get(thread) ?? new Set();
    const { type, parentCallId } = event;
    if (type === 'text' || type === 'thinking') this.#speaking.set(thread, speaking.add(parentCallId));
    else if (type === 'discard' || (type === 'message' && event.message.role === 'assistant'))
      speaking.delete(parentCallId);
    else if (type === 'start' || type === 'end' || type === 'error') {
      this.#speaking.delete(thread);
      return Array.from(speaking, (parentCallId) => ({ type: 'discard', ...(parentCallId && { parentCallId }) }));
    }
    return [];
  }
}
