import type { Checked } from './body.js';
import { Meter } from './meter.js';
import type { Settings } from './options.js';
import { Refusal } from './refusal.js';

/** The provider's headers that reach the caller, besides the content type. */
export const PASSED_BACK = ['retry-after', 'retry-after-ms', 'x-should-retry', 'request-id', 'x-request-id'];
/** A shorter key is a placeholder for a local server, and may be an ordinary word of a reply. */
const SECRET_LENGTH = 8;
const CREDENTIAL = /auth|key|token|secret|sig/i;
/** A request that was lost after this long was worked on, and is billed, though no count came. */
const WORKED_MS = 20_000;
/** What a gateway answers when it gives up waiting. */
const TIMED_OUT = [408, 502, 504, 524];

/** Gives a function that blanks the key, and any that the site sends in a header or in the URL. */
function hider({ apiKey = '', headers, url }: Settings): (text: string) => string {
  const others = [...Object.entries(headers), ...url.searchParams].filter(([name]) => CREDENTIAL.test(name));
  const keys = [apiKey, ...others.map(([, value]) => String(value).trim().replace(/^\w+ /, ''))]
    .filter(({ length }) => length >= SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  return (text) => keys.reduce((clean, key) => clean.replaceAll(key, '[key]'), text);
}

/** Sends a body to the provider, and gives its answer as it comes. Calls `charge` once, before that answer ends. */
export async function forward(
  request: Request,
  body: Checked,
  settings: Settings,
  charge: (tokens: number) => Promise<void>,
): Promise<Response> {
  const { onError } = settings;
  const hide = hider(settings);
  const began = Date.now();
  const wasWorkedOn = () => Date.now() - began > WORKED_MS;
  const upstream = new AbortController();
  const meter = new Meter();
  let charged: Promise<void> | undefined;
  const finish = (tokens = meter.total(body)) => {
    upstream.abort();
    return (charged ??= charge(tokens).catch(onError));
  };
  if (request.signal.aborted) void finish(0);
  request.signal.addEventListener('abort', () => void finish());

  let reply: Response | undefined;
  try {
    reply = await post(request, body.json, settings, upstream.signal);
    const { ok, status } = reply;
    const type = reply.headers.get('content-type') ?? '';
    const passed = [...reply.headers].filter(([name]) => PASSED_BACK.includes(name));
    const headers = Object.fromEntries(passed.map(([name, value]) => [name, hide(value)]));
    if (ok && reply.body && type.includes('event-stream')) {
      const stream = pass(reply.body, hide, meter, finish);
      return new Response(stream, { headers: { ...headers, 'content-type': type, 'x-accel-buffering': 'no' } });
    }

    const text = await reply.text();
    if (ok) meter.read(text);
    await finish(ok || (TIMED_OUT.includes(status) && wasWorkedOn()) ? undefined : 0);
    // Some providers quote a part of the key that they refuse.
    if (status === 401) return new Refusal(401, "The provider refused the relay's key.", headers).toResponse();
    if (status > 299 && status < 400) throw new Error(`The provider answered ${status}. Give baseURL its new address.`);
    return new Response(hide(text), { status, headers: { ...headers, 'content-type': type } });
  } catch (error) {
    if (!request.signal.aborted) onError(error);
    await finish((reply ? reply.ok : wasWorkedOn()) ? undefined : 0);
    return new Refusal(502, 'The relay got no answer from the provider.').toResponse();
  }
}

/** Of the caller's headers, only the API's version goes on. A redirect is not followed, as it could carry the key away. */
function post(request: Request, body: BodyInit, settings: Settings, signal: AbortSignal): Promise<Response> {
  const { url, provider, apiKey } = settings;
  const headers = new Headers({ 'content-type': 'application/json' });
  const version = request.headers.get('anthropic-version');
  if (version && provider === 'anthropic') headers.set('anthropic-version', version);
  if (apiKey) headers.set('authorization', `Bearer ${apiKey}`);
  for (const [name, value] of Object.entries(settings.headers)) headers.set(name, value);
  return fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
}

/** Hands on each line once it is whole, so that a key cannot slip through in two pieces. */
function pass(
  source: ReadableStream<BufferSource>,
  hide: (text: string) => string,
  meter: Meter,
  finish: () => Promise<void>,
): ReadableStream<Uint8Array> {
  const reader = source.pipeThrough(new TextDecoderStream()).getReader();
  const encoder = new TextEncoder();
  let unsent = '';
  return new ReadableStream({
    async pull(controller) {
      try {
        for (let piece; (piece = (await reader.read()).value) !== undefined;) {
          meter.feed(piece);
          const end = piece.lastIndexOf('\n') + 1;
          const lines = end && unsent + piece.slice(0, end);
          unsent = end ? piece.slice(end) : unsent + piece;
          if (lines) return controller.enqueue(encoder.encode(hide(lines)));
        }
        meter.feed('\n\n');
      } catch {
        await finish();
        throw new Error('The reply of the provider broke off.');
      }
      await finish();
      if (unsent) controller.enqueue(encoder.encode(hide(unsent)));
      controller.close();
    },
    cancel: () => finish(),
  });
}
