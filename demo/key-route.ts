// Runs in the dev server, so that the demo can use ANTHROPIC_API_KEY without the page ever seeing it.
import type { IncomingMessage } from 'node:http';
import type { Plugin } from 'vite';
import { createRelay, toNodeListener } from '../src/node/relay/index.js';

const ROUTE = '/api/claude';

/** Relays the demo page's model requests with the key from the environment, and tells the page whether it can. */
export function keyRoute({ ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = process.env): Plugin {
  const apiKey = ANTHROPIC_API_KEY?.trim();
  return {
    name: 'demo-key-route',
    config: (_, { command }) => ({ define: { KEY_ROUTE: JSON.stringify(apiKey && command === 'serve' ? ROUTE : '') } }),
    configureServer({ middlewares }) {
      if (!apiKey) return;
      const relay = toNodeListener(
        createRelay({ apiKey, baseURL: ANTHROPIC_BASE_URL || undefined, authorize: () => 'developer' }),
      );
      middlewares.use(ROUTE, (request, response) => {
        if (isFromDemo(request)) relay(request, response);
        else response.writeHead(403).end('Only the demo page, on this machine, may use this route.');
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
