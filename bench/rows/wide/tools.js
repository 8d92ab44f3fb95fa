// Many MCP tools, and a large page. Functions that take `{ size }` run in the page.
import { buffer } from 'node:stream/consumers';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { atTwoSizes, inTabs } from './sizes.js';

/** The route of a server, on the official package, with so many read-only tools. */
function mcpRoute(length) {
  const tools = Array.from({ length }, (_, n) => ({
    name: `tool${n}`,
    description: `Looks up records of kind${n}x. ${'It gives the fields of each. '.repeat(6)}`,
    inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
    annotations: { readOnlyHint: true },
  }));
  const handler = createMcpHandler(() => {
    const server = new Server({ name: 'bench', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools }));
    server.setRequestHandler('tools/call', ({ params }) => ({
      content: [{ type: 'text', text: `Ran ${params.name}.` }],
    }));
    return server;
  });
  return async (request, response) => {
    const { method, headers } = request;
    const body = method === 'POST' ? await buffer(request) : undefined;
    const answer = await handler.fetch(new Request(`http://${headers.host}/mcp`, { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  };
}

async function useMcp({ time, check }) {
  const { thread, call } = await (await import('/helpers/scripted.js')).scripted({ mcp: { shop: { url: '/mcp' } } });
  const [first, { text }] = await time(() => thread.send('Hi').result);
  check(text, 'Done.', 'reply');
  const [search, found] = await call('search_tools', { query: 'kind17x' });
  check(found.includes('mcp__shop__tool17'), true, 'search result');
  const [use, output] = await call('call_tool', { name: 'mcp__shop__tool17', input: { id: '7' } });
  check(output, 'Ran tool17.', 'output');
  return { first, search, use };
}

async function usePage({ check, sleep }, { size }) {
  const rows = size / 5;
  const row = (_, n) => `<tr><td>Order ${n}x</td><td>Fern</td><td><button id="b${n}">Open</button></td></tr>`;
  document.body.innerHTML = `<table>${Array.from({ length: rows }, row).join('')}</table>`;
  let clicked;
  document.body.onclick = ({ target }) => (clicked = target.id);
  const { scripted } = await import('/helpers/scripted.js');
  const { thread, call } = await scripted({ page: true, interruptOn: { page_click: false } });
  await thread.send('Hi').result;
  await sleep(200);
  const [read, outline] = await call('page_read', {});
  check(outline.includes('Order 0x'), true, 'outline');
  const [find, lines] = await call('page_read', { query: `Order ${rows - 1}x` });
  const [click] = await call('page_click', { ref: [...lines.matchAll(/button "Open" \[(\w+)\]/g)].at(-1)[1] });
  check(clicked, `b${rows - 1}`, 'button');
  return { read, find, click };
}

/** The rows of this file. */
export const toolRows = {
  mcp: atTwoSizes(
    30,
    'tools',
    {
      first: 'Start to a first reply, with an MCP server',
      search: 'A run with `search_tools`',
      use: 'A run with `call_tool`',
    },
    (lab, size) => inTabs(useMcp)(lab, size, { routes: { '/mcp': mcpRoute(size) } }),
  ),
  page: atTwoSizes(
    1000,
    'elements',
    { read: 'A run with `page_read`', find: 'The same with a query', click: 'A run with `page_click`' },
    inTabs(usePage),
  ),
};
