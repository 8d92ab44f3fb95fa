import type { System } from '../../program.js';

const NO_BODY = [101, 103, 204, 205, 304];

/** `fetch`, by way of the worker and its network policy. */
export function createFetch(send: System['fetch']) {
  return async function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const request = new Request(input, init);
    const { url, method, signal } = request;
    // A `Request` drops the headers that a page may not set. It is for the worker to decide on those.
    const headers = new Headers(request.headers);
    new Headers(init?.headers).forEach((value, name) => headers.set(name, value));
    const body = /^(GET|HEAD)$/.test(method) ? undefined : new Uint8Array(await request.arrayBuffer());
    signal.throwIfAborted();
    const answer = await new Promise<Awaited<ReturnType<typeof send>>>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason), { once: true });
      send({ url, method, headers: [...headers], body }).then(resolve, (cause: Error) =>
        reject(new TypeError(`fetch failed: ${cause.message}`, { cause })),
      );
    });
    const response = new Response(NO_BODY.includes(answer.status) ? null : answer.body, answer);
    return Object.defineProperties(response, { url: { value: answer.url }, redirected: { value: answer.url !== url } });
  };
}
