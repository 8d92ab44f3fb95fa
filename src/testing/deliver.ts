import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const BATCH = 16_384;
/** A client discards what it has not yet read when its socket breaks, so it is given this long to read. */
const DROP_GRACE_MS = 50;

/** One server-sent event. Pauses and faults are counted in deltas. */
export interface Frame {
  text: string;
  isDelta: boolean;
}

/** Sends the whole response and ends it. `headers` may replace the content type. */
export function sendJson(response: ServerResponse, status: number, body: object, headers?: Record<string, string>) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** What a site's catch-all route gives when the endpoint is wrong. */
export function sendHtml(response: ServerResponse): void {
  response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html><title>Home</title><h1>Welcome</h1>');
}

/** Starts a stream and sends frames until they end, `limit` deltas are out, or the client leaves. */
export async function sendFrames(response: ServerResponse, frames: Iterable<Frame>, delayMs = 0, limit = Infinity) {
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' });
  const left = new AbortController();
  response.once('close', () => left.abort());
  let batch = '';
  let sent = 0;
  for (const { text, isDelta } of frames) {
    const pause = isDelta && delayMs > 0 && sent > 0;
    if (pause || batch.length >= BATCH) {
      response.write(batch);
      batch = '';
    }
    if (pause) await sleep(delayMs, undefined, { signal: left.signal }).catch(() => {});
    if (response.destroyed) return;
    batch += text;
    if (isDelta) sent++;
    if (sent >= limit) break;
  }
  response.write(batch);
}

/** Breaks the connection in the middle of the response. */
export async function drop(response: ServerResponse): Promise<void> {
  await sleep(DROP_GRACE_MS);
  response.socket?.destroySoon();
}
