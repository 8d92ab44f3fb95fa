type Task = () => void;

/** A task that waits for its time. Only one that is `held` keeps the script running. */
export interface Timer {
  due: number;
  held: boolean;
  task: Task;
}

const nativeTimeout = setTimeout.bind(globalThis);
const nativeClear = clearTimeout.bind(globalThis);

/**
 * Node's event loop: ticks, timers, finished I/O and immediates, in that order. Each callback gets a browser task of its
 * own, so that promises settle between callbacks as they do in Node. Unlike the browser's loop, it knows when it is idle.
 */
export class Loop {
  readonly immediates = new Set<Timer>();
  readonly #ticks: Task[] = [];
  readonly #finished = new Set<Task>();
  /** Timers of one delay come due in the order in which they were set. */
  readonly #timers = new Map<number, Set<Timer>>();
  readonly #channel = new MessageChannel();
  readonly #onError: (error: unknown) => void;
  readonly #onIdle: () => void;
  #round = this.#callbacks();
  #holds = 0;
  #awake = false;
  #stopped = false;
  #alarm: ReturnType<typeof setTimeout> | undefined;

  constructor(onError: (error: unknown) => void, onIdle: () => void) {
    this.#onError = onError;
    this.#onIdle = onIdle;
    this.#channel.port1.onmessage = () => this.#step();
  }

  /** Whether anything is left that keeps a process alive. */
  get busy(): boolean {
    if (this.#holds || this.#ticks.length || this.#finished.size) return true;
    for (const timers of [this.immediates, ...this.#timers.values()])
      for (const timer of timers) if (timer.held) return true;
    return false;
  }

  /** Runs a callback, and then the ticks that it queued. */
  run(task?: Task): void {
    if (task) this.#guard(task);
    while (this.#ticks.length > 0) for (const tick of this.#ticks.splice(0)) this.#guard(tick);
    this.wake();
  }

  nextTick(task: Task): void {
    this.#ticks.push(task);
    this.wake();
  }

  /** Runs `task` as if an I/O operation had just finished. */
  later(task: Task): void {
    this.#finished.add(() => task());
    this.wake();
  }

  /** The list that a timer of this delay belongs to. */
  timers(delay: number): Set<Timer> {
    if (!this.#timers.has(delay)) this.#timers.set(delay, new Set());
    return this.#timers.get(delay)!;
  }

  /** Keeps the process alive until `work` settles. */
  async hold<T>(work: Promise<T>): Promise<T> {
    this.#holds++;
    try {
      return await work;
    } finally {
      this.#holds--;
      this.wake();
    }
  }

  wake(): void {
    if (this.#awake || this.#stopped) return;
    this.#awake = true;
    this.#channel.port2.postMessage(0);
  }

  stop(): void {
    this.#stopped = true;
    nativeClear(this.#alarm);
    this.#channel.port1.close();
  }

  #guard(task: Task): void {
    try {
      if (!this.#stopped) task();
    } catch (error) {
      this.#onError(error);
    }
  }

  #earliest(): [Timer, Set<Timer>] | undefined {
    let best: [Timer, Set<Timer>] | undefined;
    for (const [delay, list] of this.#timers) {
      const [first] = list;
      if (!first) this.#timers.delete(delay);
      else if (!best || first.due < best[0].due) best = [first, list];
    }
    return best;
  }

  /** One round of the loop. What a callback adds to its own phase waits for the next round. */
  *#callbacks(): Generator<Task, void> {
    const now = performance.now();
    for (let next; (next = this.#earliest()) && next[0].due <= now;) {
      next[1].delete(next[0]);
      yield next[0].task;
    }
    for (const task of Array.from(this.#finished)) if (this.#finished.delete(task)) yield task;
    for (const timer of Array.from(this.immediates)) if (this.immediates.delete(timer)) yield timer.task;
  }

  #step(): void {
    this.#awake = false;
    nativeClear(this.#alarm);
    if (this.#ticks.length > 0) return this.run();
    const busy = this.busy;
    let task = this.#round.next().value;
    if (!task && busy) task = (this.#round = this.#callbacks()).next().value;
    if (task) return this.run(task);
    // The browser reports an unhandled rejection in a task of its own, which must come before the end.
    if (!busy) this.#alarm = nativeTimeout(() => (this.busy ? this.wake() : this.#guard(this.#onIdle)), 1);
    else {
      const due = this.#earliest()?.[0].due;
      if (due !== undefined) this.#alarm = nativeTimeout(() => this.wake(), Math.ceil(due - performance.now()));
    }
  }
}
