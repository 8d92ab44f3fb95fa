import { STATUS_CODES, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { compose, newId, type Answer } from './answer.js';
import type { PromptCache } from './cache.js';
import { drop, sendFrames, sendHtml, sendJson } from './deliver.js';
import { closingText, contentFrames, errorBody, errorText, messageBody, type Envelope } from './events.js';
import type { Pauses } from './pauses.js';
import { reject } from './rejection.js';
import { checkRequest } from './rules/index.js';
import type { Script } from './script.js';
import { ThinkingChain } from './signing.js';
import type { Fault, MessagesRequest, RecordedRequest, ScriptedReply, SimulatorOptions, Usage } from './types.js';

/** What the routes of one simulator share. */
export interface State {
  options: SimulatorOptions;
  script: Script;
  cache: PromptCache;
  pauses: Pauses;
  requests: RecordedRequest[];
}

type Cut = Exclude<Fault, { type: 'status' | 'html' }>;

/** Ends the response with `body`, to which it adds the id from the `request-id` header, as the service does. */
export function sendError(response: ServerResponse, status: number, body: object, headers?: Record<string, string>) {
  sendJson(response, status, { ...body, request_id: response.getHeader('request-id') }, headers);
}

/** Each request repeats the whole conversation, so a body is kept as compact text until a test reads it. */
export function record(
  text: string,
  headers: IncomingHttpHeaders,
  usage: Usage,
  read: (text: string) => MessagesRequest = JSON.parse,
): RecordedRequest {
  let body: MessagesRequest | undefined;
  return {
    get body() {
      return (body ??= read(text));
    },
    get raw() {
      return JSON.parse(text) as Record<string, unknown>;
    },
    headers,
    usage,
  };
}

/** Answers one request to the Messages API, or throws a `Rejection`. */
export async function answerMessages(
  { options, script, cache, pauses, requests }: State,
  text: string,
  headers: IncomingHttpHeaders,
  response: ServerResponse,
): Promise<void> {
  const { request, prompt, model } = checkRequest(text, headers, options, pauses);
  const chain = new ThinkingChain(request, prompt, model);
  const { usage, commit } = cache.account(request, prompt, model);
  const size = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  if (size > model.window) reject(`prompt is too long: ${size} tokens > ${model.window} maximum`);
  requests.push(record(text, headers, usage));

  const reply = await script.next(request);
  const { fault } = reply;
  if (fault?.type === 'html') return sendHtml(response);
  if (fault?.type === 'status') {
    const { status, message = STATUS_CODES[status] ?? 'Overloaded', errorType, errorCode } = fault;
    const body = errorBody(status, message, errorType, errorCode ? { error_code: errorCode } : undefined);
    return sendError(response, status, body, fault.headers);
  }

  commit();
  const answer = compose(reply, request, model, chain);
  if (answer.stop === 'pause_turn')
    pauses.add(
      prompt,
      answer.parts.map(({ block }) => block),
    );
  const envelope: Envelope = {
    id: newId('msg'),
    model: request.model,
    usage: Object.assign(usage, { output_tokens: answer.outputTokens }, reply.usage),
    stop_details: reply.stopDetails ?? null,
    input_transformations: request.thinking?.block_binding
      ? chain.dropped.map((path) => ({ type: 'thinking_dropped', path, reason: 'prefix_binding_mismatch' }))
      : undefined,
  };
  await (request.stream ? stream(response, answer, envelope, reply, fault) : send(response, answer, envelope, fault));
}

async function stream(response: ServerResponse, answer: Answer, envelope: Envelope, reply: ScriptedReply, cut?: Cut) {
  await sendFrames(response, contentFrames(answer, envelope, reply.chunkSize), reply.delayMs, cut?.after);
  if (!cut) response.end(closingText(answer, envelope));
  else if (cut.type === 'error-event') response.end(errorText(cut.message, cut.errorType));
  else if (cut.type === 'close') response.end();
  else if (cut.type === 'drop') await drop(response);
}

/** Without a stream, an error event becomes a 529 and the other faults strike halfway through the body. */
async function send(response: ServerResponse, answer: Answer, envelope: Envelope, cut?: Cut) {
  const body = messageBody(answer, envelope);
  if (!cut) return sendJson(response, 200, body);
  if (cut.type === 'error-event')
    return sendError(response, 529, errorBody(529, cut.message ?? 'Overloaded', cut.errorType));
  const json = JSON.stringify(body);
  response.writeHead(200, { 'content-type': 'application/json' }).write(json.slice(0, json.length / 2));
  if (cut.type === 'close') response.end();
  else if (cut.type === 'drop') await drop(response);
}
