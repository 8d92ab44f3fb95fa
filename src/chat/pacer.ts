import type { AgentEvent } from '../index.js';

/** How many characters of a stream are drawn at a time. More would make a long task. */
const STRIDE = 1500;
/** What any other event counts as. */
const EVENT_COST = 50;
const FRAME_MS = 16;

/** Hands events on in order, and no more in a frame than can be drawn in one. */
export class Pacer {
  readonly #queue: AgentEvent[] = [];
  readonly #deliver: (events: AgentEvent[]) => void;
  #timer?: ReturnType<typeof setTimeout>;
  #started = false;

  constructor(deliver: (events: AgentEvent[]) => void) {
    this.#deliver = deliver;
  }

  push(event: AgentEvent): void {
    this.#queue.push(event);
    if (this.#started) this.#timer ??= setTimeout(() => this.#flush());
  }

  /** Events are held until this is called. */
  start(): void {
    this.#started = true;
    this.#flush();
  }

  stop(): void {
    this.#started = false;
    clearTimeout(this.#timer);
  }

  #flush(): void {
    const events: AgentEvent[] = [];
    // A hidden page draws nothing, and its timers are slowed.
    let room = document.hidden ? Infinity : STRIDE;
    while (room > 0 && this.#queue.length) {
      let event = this.#queue.shift()!;
      if (event.type === 'text' || event.type === 'thinking') {
        const { delta } = event;
        if (delta.length > room) this.#queue.unshift({ ...event, delta: delta.slice(room) });
        event = { ...event, delta: delta.slice(0, room) };
        room -= delta.length;
      } else room -= EVENT_COST;
      events.push(event);
    }
    this.#timer = events.length ? setTimeout(() => this.#flush(), FRAME_MS) : undefined;
    this.#deliver(events);
  }
}
