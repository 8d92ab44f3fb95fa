import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

const TYPES = {
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.html': 'text/html',
  '.json': 'application/json',
  '.css': 'text/css',
  '.wasm': 'application/wasm',
};

/**
 * A static site on loopback, with open CORS. `/dist/` is the built package and `/` an empty page.
 * `routes[path]` is a body, `{ status, headers, body }`, or a Node handler. `folders[prefix]` is a directory to serve.
 * `hits` lists every path that was asked for.
 */
export async function startSite({ routes = {}, folders = {} } = {}) {
  const hits = [];
  const served = { '/dist/': join(ROOT, 'dist'), ...folders };

  async function find(path) {
    if (path in routes) return routes[path];
    if (path === '/')
      return '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><title>Test</title><body>';
    const prefix = Object.keys(served).find((start) => path.startsWith(start));
    return prefix && readFile(join(served[prefix], path.slice(prefix.length))).catch(() => undefined);
  }

  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, 'http://site').pathname);
    hits.push(path);
    const found = (await find(path)) ?? { status: 404, body: 'Not found' };
    if (typeof found === 'function') return found(request, response);
    const {
      status = 200,
      headers,
      body,
    } = typeof found === 'string' || found instanceof Uint8Array ? { body: found } : found;
    const type = path.endsWith('/') ? 'text/html' : (TYPES[extname(path)] ?? 'application/octet-stream');
    response.writeHead(status, { 'content-type': type, 'access-control-allow-origin': '*', ...headers }).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    routes,
    folders: served,
    hits,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
