import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { newId } from './answer.js';
import { PromptCache } from './cache.js';
import { answerChat, chatError } from './chat/route.js';
import { sendJson } from './deliver.js';
import { errorBody } from './events.js';
import { answerMessages, sendError, type State } from './messages-route.js';
import { Pauses } from './pauses.js';
import { reject, Rejection } from './rejection.js';
import { Script } from './script.js';
import type { RejectedRequest, Simulator, SimulatorOptions } from './types.js';

const MAX_BODY_BYTES = 32 * 1024 * 1024;

function allowOrigin({ headers }: IncomingMessage, response: ServerResponse, exposeHeaders = true): void {
  if (!headers.origin) return;
  response.setHeader('access-control-allow-origin', headers.origin);
  response.setHeader('access-control-allow-credentials', 'true');
  response.setHeader('access-control-allow-methods', 'POST');
  response.setHeader('access-control-allow-headers', headers['access-control-request-headers'] ?? '');
  response.setHeader('access-control-max-age', '600');
  if (exposeHeaders)
    response.setHeader('access-control-expose-headers', 'retry-after, retry-after-ms, x-should-retry, request-id');
}

/** Reads to the end even past the limit, because a browser cannot see a response while it is still sending. */
async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (bytes > MAX_BODY_BYTES) reject('Request exceeds the maximum size', 413);
  return Buffer.concat(chunks).toString();
}

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Starts a model server on 127.0.0.1 that checks requests as the real services do and answers from a script. */
export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const state: State = { options, script: new Script(), cache: new PromptCache(), pauses: new Pauses(), requests: [] };
  const rejected: RejectedRequest[] = [];

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (options.cors !== false) allowOrigin(request, response, options.exposeHeaders);
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    response.setHeader('request-id', newId('req'));
    const path = request.url?.split('?')[0] ?? '';
    const isChat = path.endsWith('/chat/completions');
    let text = '';
    try {
      text = await readBody(request);
      if (!isChat && !path.endsWith('/v1/messages')) reject('Not Found', 404);
      if (request.method !== 'POST') reject('Method Not Allowed', 405);
      await (isChat ? answerChat : answerMessages)(state, text, request.headers, response);
    } catch (error) {
      if (!request.complete) return; // The client left while it was sending.
      const { status, message, details } =
        error instanceof Rejection ? error : new Rejection(`The simulator could not answer: ${String(error)}`);
      rejected.push({ status, message, body: parseIfJson(text) });
      if (response.headersSent) response.destroy();
      else if (isChat) sendJson(response, status, chatError(options, status, message, details?.error_code));
      else sendError(response, status, errorBody(status, message, undefined, details), { 'x-should-retry': 'false' });
    }
  }

  // An idle connection is never closed from this side, where it could race with the client's next request.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => void handle(request, response));
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: state.requests,
    rejected,
    reply: (...replies) => void state.script.queue.push(...replies),
    respond: (responder) => void (state.script.responder = responder),
    reset() {
      state.script.clear();
      state.cache.clear();
      state.pauses.clear();
      state.requests.length = rejected.length = 0;
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
