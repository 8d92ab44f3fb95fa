import { AgentError } from '../protocol/errors.js';
import type { Bytes } from '../protocol/files.js';
import type { Limits } from '../protocol/limits.js';
import type { HttpRequest, HttpResponse, NetworkConfig } from '../protocol/sandbox.js';
import { grantFor, reasonToAsk, webURL } from './origins.js';

const MOST_REDIRECTS = 10;

/** The part of a tool's context that a request needs. */
export interface Requester {
  signal: AbortSignal;
  ask: (question: { covers: string; reason: string; input: Record<string, unknown> }) => Promise<boolean>;
  session: { run: { limits: Limits } };
}

/**
 * Makes a request for a tool or a script, with no cookies and no referrer. Each hop to a place that the site has not
 * allowed asks first. Any status is an answer; it throws, with the cause and the remedy, only when there is none.
 */
export async function request(network: NetworkConfig, first: HttpRequest, requester: Requester): Promise<HttpResponse> {
  const { signal, ask, session } = requester;
  const headers = new Headers(first.headers);
  let url = webURL(first.url);
  let method = (first.method ?? 'GET').toUpperCase();
  let { body } = first;

  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    const reason = reasonToAsk(network, url);
    if (reason && !(await ask({ covers: grantFor(url), reason, input: { method, url: url.href } }))) {
      throw new AgentError(
        'permission_denied',
        `The user did not allow a request to ${url.origin}. Do not try another way.`,
      );
    }
    const proxied = network.proxy && url.origin !== location.origin ? new URL(network.proxy) : undefined;
    proxied?.searchParams.set('url', url.href);
    const init = { method, headers, body: body?.length ? body : undefined, signal };
    const outgoing = new Request(proxied ?? url, {
      ...init,
      credentials: 'omit',
      redirect: 'manual',
      referrerPolicy: 'no-referrer',
    });
    const response = await fetch(outgoing).catch(() => {
      signal.throwIfAborted();
      throw proxied
        ? new AgentError(
            'unreachable',
            `Could not reach the site's proxy for ${url.origin}. The site must check network.proxy.`,
          )
        : new AgentError(
            'cors',
            `Could not read from ${url.origin}: it is down, or it lacks the CORS headers that a browser needs. The site can reach such hosts by setting network.proxy.`,
          );
    });
    if (response.type === 'opaqueredirect') {
      const remedy = proxied
        ? 'The proxy must report it in an x-redirect header instead.'
        : 'Use the final URL, or the site can follow redirects by setting network.proxy.';
      throw new AgentError(
        'bad_response',
        `${url.href} answered with a redirect, and a browser hides where it leads. ${remedy}`,
      );
    }

    const [, status, target] = (proxied && /^(3\d\d) (.+)$/.exec(response.headers.get('x-redirect') ?? '')) || [];
    if (!target) {
      const { status, statusText } = response;
      const bytes = await readBody(response, url, session.run.limits.downloadBytes);
      return { url: url.href, status, statusText, headers: [...response.headers], body: bytes };
    }
    await response.body?.cancel();
    const next = webURL(target, url);
    if (next.origin !== url.origin) headers.delete('authorization');
    if (status === '303' ? method !== 'HEAD' : method === 'POST' && Number(status) < 303) {
      [method, body] = ['GET', undefined];
      headers.delete('content-type');
    }
    url = next;
  }
  throw new AgentError('bad_response', `${first.url} redirects more than ${MOST_REDIRECTS} times.`);
}

async function readBody(response: Response, url: URL, most: number): Promise<Bytes> {
  const tooLarge = new AgentError(
    'limit_exceeded',
    `The answer from ${url.origin} is over limits.downloadBytes (${most}).`,
  );
  let size = 0;
  const counter = new TransformStream<Bytes, Bytes>({
    transform(chunk, stream) {
      if ((size += chunk.length) > most) throw tooLarge;
      stream.enqueue(chunk);
    },
  });
  try {
    return new Uint8Array(await new Response(response.body?.pipeThrough(counter)).arrayBuffer());
  } catch {
    throw size > most
      ? tooLarge
      : new AgentError('bad_response', `The answer from ${url.origin} broke off. Try again.`);
  }
}
