import type { Callback } from '../context.js';
import { abortError, wrongType } from '../errors.js';
import type { Loop, Timer } from '../loop.js';

type Options = { signal?: AbortSignal; ref?: boolean };

/** The `timers` and `timers/promises` modules. */
export function createTimers(loop: Loop) {
  /** The timers that were turned into numbers, by which they can be cleared too. */
  const numbered = new Map<number, Timeout>();

  class Timeout {
    readonly #timer: Timer;
    /** An immediate has none. */
    readonly #delay: number | undefined;
    #id: number | undefined;
    #cleared = false;

    constructor(callback: Callback, args: unknown[], delay?: number, repeats = false) {
      if (typeof callback !== 'function') throw wrongType('callback', 'of type function', callback);
      const task = () => {
        if (repeats) this.refresh();
        callback.apply(this, args);
      };
      this.#timer = { due: 0, held: true, task };
      this.#delay = delay;
      this.refresh();
    }

    get #list() {
      return this.#delay === undefined ? loop.immediates : loop.timers(this.#delay);
    }

    refresh() {
      if (this.#cleared) return this;
      this.#list.delete(this.#timer);
      this.#timer.due = performance.now() + (this.#delay ?? 0);
      this.#list.add(this.#timer);
      loop.wake();
      return this;
    }

    close() {
      this.#cleared = true;
      this.#list.delete(this.#timer);
      loop.wake();
      return this;
    }

    ref() {
      this.#timer.held = true;
      return this;
    }

    unref() {
      this.#timer.held = false;
      loop.wake();
      return this;
    }

    hasRef() {
      return this.#timer.held;
    }

    [Symbol.toPrimitive]() {
      numbered.set((this.#id ??= numbered.size + 1), this);
      return this.#id;
    }
  }

  const delayOf = (ms: unknown) => (Number(ms) >= 1 && Number(ms) < 2 ** 31 ? Math.trunc(Number(ms)) : 1);
  const clear = (timer?: Timeout | number) =>
    void (timer instanceof Timeout ? timer : numbered.get(Number(timer)))?.close();

  function wait(delay: number | undefined, value?: unknown, { signal, ref }: Options = {}) {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw abortError(signal);
      const timer = new Timeout(() => resolve(value), [], delay);
      if (ref === false) timer.unref();
      signal?.addEventListener('abort', () => reject(timer.close() && abortError(signal)), { once: true });
    });
  }

  const promises = {
    setTimeout: (ms?: number, value?: unknown, options?: Options) => wait(delayOf(ms), value, options),
    setImmediate: (value?: unknown, options?: Options) => wait(undefined, value, options),
    async *setInterval(ms?: number, value?: unknown, options?: Options) {
      for (;;) yield await wait(delayOf(ms), value, options);
    },
  };
  const timers = {
    setTimeout: (callback: Callback, ms?: number, ...args: unknown[]) => new Timeout(callback, args, delayOf(ms)),
    setInterval: (callback: Callback, ms?: number, ...args: unknown[]) =>
      new Timeout(callback, args, delayOf(ms), true),
    setImmediate: (callback: Callback, ...args: unknown[]) => new Timeout(callback, args),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  };
  for (const name of ['setTimeout', 'setImmediate'] as const)
    Object.assign(timers[name], { [Symbol.for('nodejs.util.promisify.custom')]: promises[name] });
  return { timers, promises };
}
