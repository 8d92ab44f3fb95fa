import path from 'path-browserify';
import querystring from 'querystring-es3';
import { coded, wrongType } from '../errors.js';

/** The decoded path of a `file:` URL, whose host is ignored. Throws Node's errors for any other value. */
export function fileURLToPath(url: string | URL): string {
  if (typeof url !== 'string' && !(url instanceof URL))
    throw wrongType('path', 'of type string or an instance of URL', url);
  const { protocol, pathname } = new URL(url);
  if (protocol !== 'file:') throw coded('ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file', TypeError);
  return decodeURIComponent(pathname);
}

/** Resolves against the working directory, and keeps a final slash. */
export function pathToFileURL(file: string): URL {
  const absolute = path.resolve(file).replace(/(?<!\/)$/, file.endsWith('/') ? '/' : '');
  return new URL(`file://${absolute.replace(/[%#?\\\s]/g, encodeURIComponent)}`);
}

const RELATIVE = 'relative://base';

/** The legacy `url.parse`. */
function parse(text: string, parseQuery = false) {
  const absolute = URL.canParse(text);
  const url = new URL(text, RELATIVE);
  const part = (value: string) => (absolute && value) || null;
  const pathname = absolute ? url.pathname : text.replace(/[?#].*/s, '');
  return {
    protocol: part(url.protocol),
    slashes: absolute ? url.href.startsWith(`${url.protocol}//`) : null,
    auth: part(decodeURIComponent(url.username + (url.password && `:${url.password}`))),
    host: part(url.host),
    port: part(url.port),
    hostname: part(url.hostname),
    hash: url.hash || null,
    search: url.search || null,
    query: parseQuery ? (querystring.parse(url.search.slice(1)) as object) : url.search.slice(1) || null,
    pathname: pathname || null,
    path: pathname + url.search || null,
    href: absolute ? url.href : text,
  };
}

function format(url: string | URL | Partial<ReturnType<typeof parse>>): string {
  if (typeof url === 'string' || url instanceof URL) return String(url);
  const host = url.host ?? (url.hostname && url.hostname + (url.port ? `:${url.port}` : ''));
  const search = url.search ?? (typeof url.query === 'object' ? (querystring.stringify(url.query) as string) : '');
  const origin = (url.protocol?.replace(/:?$/, ':') ?? '') + (host ? `//${url.auth ? `${url.auth}@` : ''}${host}` : '');
  const pathname = url.pathname?.replace(/^\/?/, (slash) => (host ? '/' : slash)) ?? '';
  return origin + pathname + (search && search.replace(/^\??/, '?')) + (url.hash?.replace(/^#?/, '#') ?? '');
}

const resolve = (from: string, to: string) => new URL(to, new URL(from, RELATIVE)).href.replace(RELATIVE, '');

/** `node:url`: the browser's classes, and the older `parse`, `format` and `resolve`. */
export const url = { URL, URLSearchParams, fileURLToPath, pathToFileURL, parse, format, resolve };
