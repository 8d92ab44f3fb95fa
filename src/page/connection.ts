import { expose, transfer, transferHandlers, wrap } from 'comlink';
import { abortable, sleep } from '../protocol/async.js';
import type { Config, PageCall } from '../protocol/config.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import { keepErrorCodes, VERSION, type Bulletin, type Packed, type PageApi, type WorkerApi } from '../protocol/rpc.js';
import { trusted } from '../protocol/trusted.js';
import type { Hub } from './hub.js';
import { pulseOf } from './pulse.js';
import { sourceOf, startWorker, workerBlocked } from './start-worker.js';

type Callback = (input: unknown, call: PageCall) => unknown;

/** One worker, from its start to its end. */
interface Life {
  api: Promise<WorkerApi>;
  /** Aborted with the error that its calls then get. */
  over: AbortController;
  started?: { api: WorkerApi; pulse: () => Promise<void> };
  /** Calls that wait for an answer. */
  pending: number;
}

/** How many workers in a row may die under one call. */
const MOST_DEATHS = 3;
const DIED = new AgentError(
  'worker_failed',
  "deeptab's worker stopped unexpectedly, perhaps for lack of memory. What was stored is kept. Try again.",
);
const CLOSED = new AgentError('closed', 'This agent was closed. Create a new one; it can resume unfinished runs.');
const ERASED = new AgentError('closed', "The agent's stored data was erased, which ended what it was doing.");

/** The page's end of the worker. It starts one on first use, and another when that one has failed or died. */
export class Connection {
  /** The visitor's own key, while it is not kept. */
  key?: string;
  readonly #assets: string | undefined;
  readonly #config: () => Config | Promise<Config>;
  readonly #hub: Hub;
  readonly #callbacks = new Map<number, Callback>();
  #callbackIds = 0;
  #life?: Life;
  /** Set by `close`. It settles when the worker may be ended. */
  #closing?: Promise<unknown>;
  /** No worker starts until this settles. */
  #erasing: Promise<unknown> = Promise.resolve();

  constructor(assets: string | undefined, config: () => Config | Promise<Config>, hub: Hub) {
    this.#assets = assets;
    this.#config = config;
    this.#hub = hub;
  }

  /** Calls the worker, in the order of the calls. If it dies, `work` is done again by the next, unless that would do harm. */
  async call<T>(work: (api: WorkerApi) => Promise<T>, repeatable = true): Promise<T> {
    for (let deaths = 1; ; deaths++) {
      if (this.#closing) throw CLOSED;
      const life = (this.#life ??= this.#begin());
      const began = Date.now();
      life.pending++;
      let sent = false;
      const send = async (api: WorkerApi) => {
        await life.started!.pulse();
        sent = true;
        return work(api);
      };
      try {
        return await abortable(life.api.then(send), life.over.signal);
      } catch (error) {
        // A worker that lasted a while did not die of this call alone.
        if (Date.now() - began > 30_000) deaths = 0;
        if (error === DIED && (repeatable || !sent) && deaths < MOST_DEATHS) continue;
        if (error instanceof AgentError) throw error;
        throw new AgentError(
          'invalid_input',
          `This value cannot be passed to the agent: ${messageOf(error)} Pass plain data.`,
        );
      } finally {
        life.pending--;
      }
    }
  }

  /** Starts the worker if need be, for those who listen. A failure is left to the next call to report. */
  wake(work: (api: WorkerApi) => Promise<unknown> = async () => {}): void {
    this.call(work).catch(() => {});
  }

  /** Makes `value` ready to post. Its functions stay here, for the worker to call, until `release`. */
  pack<T>(value: T): Packed<T> {
    const slots: Packed<T>['slots'] = [];
    const visit = (item: unknown, path: string[]): unknown => {
      if (typeof item === 'function') {
        this.#callbacks.set(++this.#callbackIds, item as Callback);
        slots.push([path, this.#callbackIds]);
        return undefined;
      }
      if (Array.isArray(item)) return item.map((child, index) => visit(child, [...path, String(index)]));
      if (!item || Object.getPrototypeOf(item) !== Object.prototype) return item;
      return Object.fromEntries(Object.entries(item).map(([key, child]) => [key, visit(child, [...path, key])]));
    };
    return { data: visit(value, []) as T, slots };
  }

  release({ slots }: Packed<unknown>): void {
    for (const [, id] of slots) this.#callbacks.delete(id);
  }

  /** Calls fail from now on. The worker gets a moment to store what it has in hand, and the writes already asked for. */
  async close(): Promise<void> {
    const life = this.#life;
    // It takes the way of any call, so as not to overtake one.
    const close = (api: WorkerApi) => life!.started!.pulse().then(() => api.close());
    this.#closing ??= Promise.race([life?.started && life.api.then(close), sleep(1000)]);
    this.key = undefined;
    this.#end(CLOSED);
    await this.#closing;
  }

  /** Ends the worker and calls `erase`. Calls that are made meanwhile go to a new worker, after it. */
  async clear(erase: () => Promise<void>): Promise<void> {
    const erasing = this.#erasing.then(erase);
    this.#erasing = erasing.catch(() => {});
    this.key = undefined;
    this.#end(ERASED);
    await erasing;
    this.#hub.changed('cleared');
  }

  #end(reason: AgentError): void {
    const life = this.#life;
    this.#life = undefined;
    life?.over.abort(reason);
    if (life?.started && this.#hub.hasListeners()) queueMicrotask(() => this.wake());
  }

  #begin(): Life {
    const life = { over: new AbortController(), pending: 0 } as Life;
    life.api = this.#start(life);
    life.api.catch((error: AgentError) => this.#life === life && this.#end(error));
    return life;
  }

  async #start(life: Life): Promise<WorkerApi> {
    const { signal } = life.over;
    const [config] = await Promise.all([this.#config(), this.#erasing]);
    const worker = await startWorker(this.#assets);
    const packed = this.pack(config);
    const dispose = async () => {
      this.release(packed);
      if (this.#closing) await this.#closing;
      worker.terminate();
    };
    if (signal.aborted) await dispose();
    signal.addEventListener('abort', () => void dispose());
    // A blocked worker says so only once, with an empty event.
    const blocked = new Promise<never>((_, reject) => {
      worker.onerror = ({ message }) =>
        reject(
          message
            ? new AgentError(
                'worker_failed',
                `deeptab's worker failed to start (${message}). Reload, or use a current browser.`,
              )
            : workerBlocked(this.#assets),
        );
    });
    worker.onmessage = ({ data }: MessageEvent<Bulletin>) => signal.aborted || this.#read(data);
    keepErrorCodes(transferHandlers);
    const api = wrap(worker) as unknown as WorkerApi;
    expose(this.#offer(api, signal), worker);
    await abortable(Promise.race([api.start(packed, VERSION, this.key), blocked]), signal);
    const waiting = () => life.pending > 0 && !signal.aborted;
    life.started = { api, pulse: pulseOf(api, waiting, () => signal.aborted || this.#end(DIED)) };
    for (const thread of this.#hub.watched()) void api.threads.watch(thread, true);
    return api;
  }

  #read({ batches = [], changes = [], gone }: Bulletin): void {
    for (const batch of batches) this.#hub.deliver(batch);
    for (const change of changes) this.#hub.changed(change);
    // After an upgrade, the next worker says that the format is newer.
    if (gone === 'upgraded') this.#end(DIED);
    else if (gone) void this.clear(async () => {});
  }

  #offer(api: WorkerApi, over: AbortSignal): PageApi {
    const invocations = new Map<number, AbortController>();
    over.addEventListener('abort', () => invocations.forEach((invocation) => invocation.abort()));
    return {
      chunk: sourceOf,
      openFrame: async () => {
        const { openFrame } = await import('./sandbox.js');
        const port = await openFrame(this.#assets, over, (html) => trusted(html, 'createHTML'));
        return transfer(port, [port]);
      },
      abort: (call) => invocations.get(call)?.abort(),
      invoke: async (id, call, input) => {
        over.throwIfAborted();
        const invocation = new AbortController();
        invocations.set(call, invocation);
        try {
          return await this.#callbacks.get(id)?.(input, {
            signal: invocation.signal,
            emit: (delta) => api.emit(call, delta),
          });
        } finally {
          invocations.delete(call);
        }
      },
    };
  }
}
