import { EventEmitter } from 'events';
import streams from 'readable-stream';
import type { Callback, Context } from '../context.js';
import { Buffer } from './buffer.js';

const { Readable, Writable } = streams.Stream;

interface Options {
  protocol?: string;
  host?: string;
  hostname?: string;
  port?: string | number;
  path?: string;
  method?: string;
  auth?: string;
  headers?: Record<string, string | number | string[]>;
}

/** The client of `http` or `https`, by way of the worker and its network policy. */
export function createHttp({ system, loop, refuse }: Context, scheme: string) {
  function request(...args: unknown[]) {
    const base = typeof args[0] === 'string' || args[0] instanceof URL ? new URL(args.shift() as string) : undefined;
    const options = (args.find((arg) => typeof arg === 'object') ?? {}) as Options;
    const { method = 'GET', protocol = base?.protocol ?? scheme, port = base?.port } = options;
    const host = options.hostname ?? options.host?.replace(/:\d+$/, '') ?? base?.hostname ?? 'localhost';
    const url = `${protocol}//${host}${port ? `:${port}` : ''}${options.path ?? (base ? base.pathname + base.search : '/')}`;
    const headers = new Headers(
      Object.entries(options.headers ?? {}).map(([name, value]): [string, string] => [name, String(value)]),
    );
    if (options.auth) headers.set('authorization', `Basic ${Buffer.from(options.auth).toString('base64')}`);
    const chunks: Buffer[] = [];

    async function send(): Promise<void> {
      const body = chunks.length > 0 ? new Uint8Array(Buffer.concat(chunks)) : undefined;
      const answer = await system.fetch({ url, method: method.toUpperCase(), headers: [...headers], body });
      // The browser has already decoded the body.
      const kept = answer.headers.filter(([name]) => name !== 'content-encoding');
      const response = Object.assign(Readable.from([Buffer.from(answer.body)], { objectMode: false }), {
        statusCode: answer.status,
        statusMessage: answer.statusText,
        headers: Object.fromEntries(kept),
        rawHeaders: kept.flat(),
        complete: true,
      });
      response.once('close', () => outgoing.destroy());
      loop.later(() => outgoing.destroyed || outgoing.emit('response', response));
    }

    const outgoing = new Writable({
      autoDestroy: false,
      write: (chunk: Buffer, _encoding, done) => (chunks.push(chunk), done()),
    });
    outgoing.once('finish', () => void loop.hold(send().catch((error: Error) => outgoing.destroy(error))));
    if (typeof args.at(-1) === 'function') outgoing.once('response', args.at(-1) as Callback);
    return Object.assign(outgoing, {
      setHeader: (name: string, value: string) => (headers.set(name, value), outgoing),
      getHeader: (name: string) => headers.get(name) ?? undefined,
      removeHeader: (name: string) => headers.delete(name),
      abort: () => outgoing.destroy(),
      // The command's own time limit applies.
      setTimeout: () => outgoing,
    });
  }

  return {
    request,
    get: (...args: unknown[]) => request(...args).end(),
    Agent: class Agent extends EventEmitter {},
    createServer() {
      throw refuse('A server', 'scripts cannot listen on a port.');
    },
  };
}
