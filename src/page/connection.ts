import { expose, transfer, transferHandlers, wrap } from 'comlink';
import { abortable, sleep } from '../protocol/async.js';
import type { Config, PageCall } from '../protocol/config.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import {
  keepErrorCodes,
  VERSION,
  type EventBatch,
  type Packed,
  type PageApi,
  type WorkerApi,
} from '../protocol/rpc.js';
import { sourceOf, startWorker, trusted, workerBlocked } from './start-worker.js';

type Callback = (input: unknown, call: PageCall) => unknown;

/** The page's end of the worker. It starts the worker on first use, and again after a start that failed. */
export class Connection {
  /** Receives the threads' events. */
  onEvents?: (batch: EventBatch) => void;
  readonly #assets: string | undefined;
  readonly #config: () => Config | Promise<Config>;
  readonly #closed = new AbortController();
  readonly #callbacks = new Map<number, Callback>();
  readonly #invocations = new Map<number, AbortController>();
  #callbackIds = 0;
  #api?: Promise<WorkerApi>;
  #running?: { worker: Worker; api: WorkerApi };

  constructor(assets: string | undefined, config: () => Config | Promise<Config>) {
    this.#assets = assets;
    this.#config = config;
  }

  /** Calls the worker. Calls reach it in the order that they were made. */
  async call<T>(work: (api: WorkerApi) => Promise<T>): Promise<T> {
    const { signal } = this.#closed;
    signal.throwIfAborted();
    this.#api ??= this.#start();
    try {
      return await abortable(this.#api.then(work), signal);
    } catch (error) {
      if (error instanceof AgentError) throw error;
      throw new AgentError(
        'invalid_input',
        `This value cannot be passed to the agent: ${messageOf(error)} Pass plain data.`,
      );
    }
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

  /** Calls fail from now on. The worker gets a moment to store what it has in hand. */
  async close(): Promise<void> {
    const { worker, api } = this.#running ?? {};
    this.#running = undefined;
    const stored = api?.threads.close();
    this.#closed.abort(
      new AgentError('closed', 'This agent was closed. Create a new one; it can resume unfinished runs.'),
    );
    for (const invocation of this.#invocations.values()) invocation.abort();
    await Promise.race([stored, sleep(1000)]);
    worker?.terminate();
  }

  async #start(): Promise<WorkerApi> {
    const { signal } = this.#closed;
    let started: Worker | undefined;
    try {
      const config = await this.#config();
      const worker = (started = await startWorker(this.#assets));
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
      worker.onmessage = ({ data }: MessageEvent<{ batches?: EventBatch[] }>) =>
        signal.aborted || data.batches?.forEach((batch) => this.onEvents?.(batch));
      keepErrorCodes(transferHandlers);
      const api = wrap(worker) as unknown as WorkerApi;
      expose(this.#offer(api), worker);
      await abortable(Promise.race([api.start(this.pack(config), VERSION), blocked]), signal);
      this.#running = { worker, api };
      return api;
    } catch (error) {
      started?.terminate();
      this.#api = undefined;
      throw error;
    }
  }

  #offer(api: WorkerApi): PageApi {
    return {
      chunk: sourceOf,
      openFrame: async () => {
        const { openFrame } = await import('./sandbox.js');
        const port = await openFrame(this.#assets, this.#closed.signal, (html) => trusted(html, 'createHTML'));
        return transfer(port, [port]);
      },
      abort: (call) => this.#invocations.get(call)?.abort(),
      invoke: async (id, call, input) => {
        this.#closed.signal.throwIfAborted();
        const invocation = new AbortController();
        this.#invocations.set(call, invocation);
        try {
          return await this.#callbacks.get(id)?.(input, {
            signal: invocation.signal,
            emit: (delta) => api.emit(call, delta),
          });
        } finally {
          this.#invocations.delete(call);
        }
      },
    };
  }
}
