import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { createMcpHandler, Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { startSite } from './site.js';

export const REVISIONS = ['2026-07-28', '2025-11-25'];
const OLD_HEADERS = 'content-type,authorization,mcp-protocol-version,mcp-session-id,last-event-id';

export const text = (text) => ({ content: [{ type: 'text', text }] });

/** A read-only tool of a server, unless `more` says otherwise. `run` gets the arguments and the server's context. */
export const served = (name, run = () => text(name), more = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
  run,
  ...more,
});

/**
 * A server on the official package that speaks just one revision. The older one has sessions,
 * and CORS rules that know nothing of the newer. `intercept(request, response)` answers in its place by returning true.
 */
export async function startMcp(revision, tools, { pageSize = 100 } = {}) {
  const sessions = new Map();
  const modern = revision === REVISIONS[0];

  function makeServer() {
    const server = new Server({ name: 'test', version: '1' }, { capabilities: { tools: { listChanged: true } } });
    server.setRequestHandler('tools/list', ({ params }) => {
      const start = Number(params?.cursor ?? 0);
      const page = mcp.tools.slice(start, start + pageSize).map((tool) => ({ ...tool, run: undefined }));
      return { tools: page, ...(start + pageSize < mcp.tools.length && { nextCursor: String(start + pageSize) }) };
    });
    server.setRequestHandler('tools/call', ({ params }, context) => {
      mcp.calls.push([params.name, params.arguments]);
      return mcp.tools.find(({ name }) => name === params.name).run(params.arguments, context);
    });
    return server;
  }
  const handler = createMcpHandler(makeServer, { legacy: 'reject' });

  async function serveSession(request) {
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.transport.handleRequest(request) ?? new Response('No session', { status: 404 });
    const server = makeServer();
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, { server, transport }),
    });
    await server.connect(transport);
    return transport.handleRequest(request);
  }

  const open = new Set();
  async function route(request, response) {
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-expose-headers', 'mcp-session-id');
    response.setHeader('access-control-allow-headers', modern ? '*,authorization' : OLD_HEADERS);
    if (request.method === 'OPTIONS') return response.end();
    if (await mcp.intercept?.(request, response)) return;
    const gone = new AbortController();
    open.add(response);
    response.on('close', () => (open.delete(response), response.writableEnded || gone.abort()));
    const { method, headers } = request;
    const body = method === 'POST' ? Buffer.concat(await request.toArray()) : undefined;
    const answer = await (modern ? handler.fetch : serveSession)(
      new Request(mcp.url, { method, headers, body, signal: gone.signal }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
    if (!answer.body) return response.end();
    const stream = Readable.fromWeb(answer.body).on('error', () => {});
    response.on('close', () => stream.destroy());
    stream.pipe(response);
  }

  const site = await startSite({ routes: { '/mcp': route } });
  const mcp = {
    url: `${site.url}/mcp`,
    close: site.close,
    tools,
    calls: [],
    intercept: undefined,
    /** Tells the clients that the list has changed. */
    async notify() {
      handler.notify.toolsChanged();
      for (const { server } of sessions.values()) await server.sendToolListChanged();
    },
    /** Cuts every connection and forgets every session. */
    restart() {
      sessions.clear();
      for (const response of open) response.destroy();
    },
  };
  return mcp;
}
