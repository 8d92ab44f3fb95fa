import { decode, toBytes } from '../fs/bytes.js';
import type { Bytes } from '../protocol/files.js';
import type { Limits } from '../protocol/limits.js';
import type { SkillAddress } from '../protocol/skills.js';
import { problem } from './entry.js';

/** What requests need to know of the page. */
export interface Site {
  origin: string;
  limits: Limits;
}

/** The whole body of a request that succeeded. */
export interface Download {
  /** After redirects. */
  url: string;
  bytes: Bytes;
}

/** How long a server may send nothing. */
const STALL_MS = 20_000;

/** Whether the URL is on the page's origin. Throws unless it is absolute. */
export const isOwn = (url: string, site: Site): boolean => new URL(url).origin === site.origin;

/** Whether the site vouches for what `address` gave, which came from `url` after redirects. */
export const isVouchedFor = (address: SkillAddress, url: string, site: Site): boolean =>
  !!address.digest || (isOwn(address.url, site) && isOwn(url, site));

/**
 * Fetches a file, or throws a `problem` that names the cause.
 * Cookies go only to the site's own origin, and only if `source`, which gave the address, is there too.
 */
export async function download(
  url: string,
  site: Site,
  limit: 'skillMdBytes' | 'skillBytes' | 'dropBytes',
  source = url,
): Promise<Download> {
  const controller = new AbortController();
  const { signal } = controller;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const watch = () => {
    clearTimeout(timer);
    timer = setTimeout(() => controller.abort(), STALL_MS);
  };
  let response: Response | undefined;
  let size = 0;
  const parts: Bytes[] = [];
  try {
    watch();
    response = await fetch(url, {
      signal,
      cache: 'no-cache',
      credentials: isOwn(source, site) ? 'same-origin' : 'omit',
    });
    const reader = response.ok && response.body?.getReader();
    for (let part; reader && size <= site.limits[limit] && (part = (await reader.read()).value); watch()) {
      parts.push(part);
      size += part.length;
    }
  } catch {
    // Browsers report a CORS refusal as they do a dead server. Only the first lets an opaque request through.
    const probe = { signal, method: 'HEAD', mode: 'no-cors', credentials: 'omit' } as const;
    if (!response && !isOwn(url, site) && (await fetch(url, probe).catch(() => {}))) {
      throw problem(
        'cors',
        url,
        `CORS blocks it. The server must send Access-Control-Allow-Origin for ${site.origin}.`,
        'cors',
      );
    }
    const cause = signal.aborted ? 'stopped answering' : 'cannot be reached';
    throw problem('unreachable', url, `The server ${cause}. Check the address and the network.`, 'unreachable');
  } finally {
    clearTimeout(timer);
    controller.abort();
  }

  const { status } = response;
  if (status === 404) throw problem('not_found', url, 'Not found (404). Check the address.', 'not_found');
  if (!response.ok) throw problem('http_error', url, `The server answered with status ${status}.`);
  if (size > site.limits[limit]) {
    throw problem('limit_exceeded', url, `It is over ${site.limits[limit]} bytes (limits.${limit}).`, 'limit_exceeded');
  }
  const bytes = await toBytes(new Blob(parts));
  const page =
    response.headers.get('content-type')?.includes('text/html') && /^\s*</.test(decode(bytes.subarray(0, 200)));
  if (page && !/\.html?$/i.test(new URL(url).pathname)) {
    throw problem(
      'html_page',
      url,
      'The server sent an HTML page instead, as many do for a missing file. Check that it is published.',
    );
  }
  return { url: response.url, bytes };
}
