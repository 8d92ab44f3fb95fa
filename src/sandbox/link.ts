import { deferred, type Deferred } from '../protocol/async.js';
import { messageOf } from '../protocol/errors.js';

/** What one end of a link offers the other. */
export type Handlers = Record<string, (input: never) => unknown>;

interface Message {
  /** Set on a call that wants an answer, and on that answer. */
  id?: number;
  name?: string;
  value?: unknown;
  error?: { message: string; code?: string };
  /** The guest's own code did not load. */
  broken?: string;
}

/** One end of a port. Values are cloned, and an error crosses as its message and code alone. */
export interface Link {
  call<Result>(name: string, input?: unknown): Promise<Result>;
  /** A call that needs no answer. */
  tell(name: string, input: unknown): void;
  /** Fails every call, now and later, and hears no more. */
  close(reason: unknown): void;
}

/**
 * Calls in both directions between the worker and a guest. Unlike Comlink, which follows any path of properties that it
 * is sent, this reaches only the named handlers.
 */
export function link(port: MessagePort, handlers: () => Handlers, onBroken?: (reason: string) => void): Link {
  const pending = new Map<number, Deferred<unknown>>();
  let calls = 0;
  let closed: { reason: unknown } | undefined;

  async function answer({ id, name, value }: Message): Promise<void> {
    try {
      const offered = handlers();
      if (!Object.hasOwn(offered, name!)) throw new Error(`${name} is not available here.`);
      const result = await offered[name!]!(value as never);
      if (id) port.postMessage({ id, value: result });
    } catch (error) {
      if (id) port.postMessage({ id, error: { message: messageOf(error), code: (error as Message['error'])?.code } });
    }
  }

  port.onmessage = ({ data }: MessageEvent<Message | null>) => {
    if (closed || !data) return;
    if (data.broken) return onBroken?.(data.broken);
    if (data.name) return void answer(data);
    const call = pending.get(data.id!);
    pending.delete(data.id!);
    if (data.error) call?.reject(Object.assign(new Error(data.error.message), { code: data.error.code }));
    else call?.resolve(data.value);
  };

  return {
    async call<Result>(name: string, value?: unknown) {
      if (closed) throw closed.reason;
      const call = deferred<unknown>();
      port.postMessage({ id: ++calls, name, value });
      pending.set(calls, call);
      return call.promise as Promise<Result>;
    },
    tell: (name, value) => port.postMessage({ name, value }),
    close(reason) {
      closed ??= { reason };
      port.close();
      for (const call of pending.values()) call.reject(reason);
      pending.clear();
    },
  };
}
