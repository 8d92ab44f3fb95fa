import { htmlToMarkdown } from '@mdream/js';
import { isBinary } from '../fs/bytes.js';
import { textBlock, type Content } from '../protocol/content.js';
import { toMedia } from '../protocol/media.js';
import type { HttpResponse, NetworkConfig } from '../protocol/sandbox.js';
import { request, type Requester } from './network.js';

const TIMEOUT_MS = 60_000;
/** HTML is converted in the worker, which hears no stop meanwhile. */
const MOST_HTML_BYTES = 5_000_000;

/** Gets a URL for the model: HTML as Markdown, other text as it is, images and PDFs as such. */
export async function readWebPage(
  network: NetworkConfig,
  url: string,
  requester: Requester & { waiting: () => boolean },
) {
  const late = new AbortController();
  const timer = setInterval(
    () => requester.waiting() || late.abort(new Error(`${url} did not answer in time.`)),
    TIMEOUT_MS,
  );
  const signal = AbortSignal.any([requester.signal, late.signal]);
  const response = await request(network, { url }, { ...requester, signal }).finally(() => clearInterval(timer));
  const isError = response.status >= 400;
  const heading = textBlock(`${response.status} ${response.url}`);
  return { content: [heading, ...toContent(response)], isError, outside: true };
}

function toContent({ url, headers, body }: HttpResponse): Content {
  const media = toMedia(body, url);
  if (media) return [media];
  const type = new Headers(headers).get('content-type') ?? '';
  if (isBinary(body)) return [textBlock(`${body.length} bytes of ${type || 'binary data'}, which cannot be shown.`)];
  const decoder = new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1]);
  if (!/html/i.test(type)) return [textBlock(decoder.decode(body))];
  const markdown = htmlToMarkdown(decoder.decode(body.subarray(0, MOST_HTML_BYTES))).trim();
  return [
    textBlock(
      body.length > MOST_HTML_BYTES ? `${markdown}\n[Only the first ${MOST_HTML_BYTES} bytes were read.]` : markdown,
    ),
  ];
}
