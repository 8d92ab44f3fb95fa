// Runs in the dev server, so that the demo can use ANTHROPIC_API_KEY without the page ever seeing it.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Plugin } from 'vite';

const ROUTE = '/api/claude';
const REQUEST_HEADERS = ['content-type', 'anthropic-version', 'anthropic-beta'];
const RESPONSE_HEADERS = ['content-type', 'retry-after', 'request-id', 'x-should-retry'];

/** Relays the demo page's model requests with the key from the environment, and tells the page whether it can. */
export function keyRoute({ ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = process.env): Plugin {
  const key = ANTHROPIC_API_KEY?.trim();
  const upstream = `${(ANTHROPIC_BASE_URL || 'https://api.anthropic.com').replace(/\/+$/, '')}/v1/messages`;
  return {
    name: 'demo-key-route',
    config: (_, { command }) => ({ define: { KEY_ROUTE: JSON.stringify(key && command === 'serve' ? ROUTE : '') } }),
    configureServer({ middlewares }) {
      if (!key) return;
      middlewares.use(ROUTE, (request, response) => {
        if (!isFromDemo(request))
          return refuse(response, 403, 'Only the demo page, on this machine, may use this route.');
        if (request.method !== 'POST' || request.url !== '/v1/messages') {
          return refuse(response, 404, 'This route takes only POST /v1/messages.');
        }
        relay(request, response, upstream, key).catch(() => {
          if (response.headersSent) response.destroy();
          else
            refuse(
              response,
              502,
              'The dev server could not reach the model. Check the connection and ANTHROPIC_BASE_URL.',
            );
        });
      });
    },
  };
}

/** The host is checked as well as the origin, since another site can point its own name at this machine. */
function isFromDemo({ headers: { host = '', origin }, socket }: IncomingMessage): boolean {
  return (
    /^(127\.0\.0\.1|localhost):\d+$/.test(host) &&
    origin === `http://${host}` &&
    /^(::1|(::ffff:)?127\.0\.0\.1)$/.test(socket.remoteAddress ?? '')
  );
}

async function relay(request: IncomingMessage, response: ServerResponse, upstream: string, key: string) {
  const abort = new AbortController();
  response.on('close', () => abort.abort());
  const headers = new Headers({ authorization: `Bearer ${key}` });
  for (const name of REQUEST_HEADERS) if (request.headers[name]) headers.set(name, String(request.headers[name]));
  const body = new Uint8Array(await buffer(request));
  // A redirect would carry the key to another host.
  const reply = await fetch(upstream, { method: 'POST', headers, body, redirect: 'error', signal: abort.signal });
  response.writeHead(
    reply.status,
    Object.fromEntries([...reply.headers].filter(([name]) => RESPONSE_HEADERS.includes(name))),
  );
  await pipeline(reply.body ?? [], response);
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'api_error', message } }));
}
