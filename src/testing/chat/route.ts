import { STATUS_CODES, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { newId, partsOf } from '../answer.js';
import { drop, sendFrames, sendHtml, sendJson, type Frame } from '../deliver.js';
import { record, type State } from '../messages-route.js';
import { readPrompt } from '../prompt.js';
import { reject } from '../rejection.js';
import { checkMedia } from '../rules/media.js';
import { checkTools } from '../rules/tools.js';
import { tokensOf } from '../tokens.js';
import type { SimulatorOptions, Usage } from '../types.js';
import { chatDeltas, chatMessage, chatUsage, toCompletion } from './chunks.js';
import { dialectOf } from './dialects.js';
import { parseChat, recast } from './request.js';
import { checkChat } from './rules.js';

const WINDOW = 128_000;
const LIMITS = { maxMedia: 500, minCached: 1024 };

const frame = (data: object, isDelta = false): Frame => ({ text: `data: ${JSON.stringify(data)}\n\n`, isDelta });

/** The body of an error. */
export function chatError(options: SimulatorOptions, status: number, message: string, code?: string, type?: string) {
  type ??= status >= 500 ? 'server_error' : 'invalid_request_error';
  return { error: { message, type, param: null, code: dialectOf(options).numericCodes ? status : (code ?? null) } };
}

/** Checks a request, and counts its tokens. Prefixes are cached with no marker. */
function admit({ options, cache }: State, text: string, { authorization }: IncomingHttpHeaders) {
  const dialect = dialectOf(options);
  if (options.apiKey != null && authorization !== `Bearer ${options.apiKey}`)
    reject(`Incorrect API key provided: ${authorization?.slice(7) ?? 'none'}.`, 401, { error_code: 'invalid_api_key' });
  const chat = parseChat(text);
  checkChat(chat, dialect);
  const request = recast(chat);
  const prompt = readPrompt(request);
  checkTools(request);
  checkMedia(prompt, LIMITS);

  const counted = cache.account({ ...request, cache_control: { type: 'ephemeral' } }, prompt, LIMITS);
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens } = counted.usage;
  const usage: Usage = {
    input_tokens: input_tokens + cache_creation_input_tokens,
    cache_read_input_tokens,
    cache_creation_input_tokens: 0,
    cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 0 },
    output_tokens: 0,
  };
  const input = usage.input_tokens + cache_read_input_tokens;
  const output = dialect.reservesOutput ? request.max_tokens : 0;
  const window = options.contextWindow ?? WINDOW;
  if (input + output > window)
    reject(dialect.overflow(input, output, window), 400, { error_code: 'context_length_exceeded' });
  return { chat, request, dialect, usage, commit: counted.commit };
}

/** Answers one request for a chat completion, or throws a `Rejection`. */
export async function answerChat(state: State, text: string, headers: IncomingHttpHeaders, response: ServerResponse) {
  const { chat, request, dialect, usage, commit } = admit(state, text, headers);
  state.requests.push(record(text, headers, usage, (text) => recast(parseChat(text))));

  const reply = await state.script.next(request);
  const { fault } = reply;
  if (fault?.type === 'html') return sendHtml(response);
  if (fault?.type === 'status') {
    const { status, message = STATUS_CODES[status] ?? 'Overloaded', errorCode, errorType } = fault;
    return sendJson(response, status, chatError(state.options, status, message, errorCode, errorType), fault.headers);
  }

  commit();
  const parts = partsOf(reply);
  const completion = toCompletion(parts, reply.stop, dialect);
  Object.assign(usage, { output_tokens: parts.reduce((sum, { block }) => sum + tokensOf(block), 0) }, reply.usage);
  const envelope = { id: newId('chatcmpl'), created: Math.floor(Date.now() / 1000), model: chat.model };
  const failure = chatError(state.options, 500, fault?.message ?? 'Overloaded', undefined, fault?.errorType);
  if (!chat.stream) {
    if (fault) return sendJson(response, 500, failure);
    const choices = [{ index: 0, message: chatMessage(completion, dialect), finish_reason: completion.finish }];
    return sendJson(response, 200, { ...envelope, object: 'chat.completion', choices, usage: chatUsage(usage) });
  }

  const opening = { ...envelope, object: 'chat.completion.chunk' };
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    ...opening,
    choices: [{ index: 0, delta, finish_reason }],
  });
  function* frames(): Generator<Frame> {
    yield frame(chunk({ role: 'assistant', content: '' }));
    for (const delta of chatDeltas(completion, dialect, reply)) yield frame(chunk(delta), true);
  }
  await sendFrames(response, frames(), reply.delayMs, fault?.after);
  if (!fault) {
    const counts =
      chat.stream_options?.include_usage && frame({ ...opening, choices: [], usage: chatUsage(usage) }).text;
    response.end(`${frame(chunk({}, completion.finish)).text}${counts || ''}data: [DONE]\n\n`);
  } else if (fault.type === 'error-event') response.end(frame(failure).text);
  else if (fault.type === 'close') response.end();
  else if (fault.type === 'drop') await drop(response);
}
