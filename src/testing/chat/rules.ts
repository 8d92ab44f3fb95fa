import { hash } from 'node:crypto';
import { reject } from '../rejection.js';
import type { Dialect } from './dialects.js';
import type { ChatRequest } from './request.js';

/** OpenAI's reasoning models. */
const REASONING_MODEL = /^(o\d|gpt-[5-9])/;

/** What OpenRouter's `reasoning_details` carry for a text. */
export function signatureOf(reasoning: string): string {
  return hash('sha1', reasoning);
}

function checkPairing({ messages }: ChatRequest): void {
  const open = new Set<string>();
  for (const [index, message] of [...messages, undefined].entries()) {
    if (message?.role === 'tool') {
      if (open.delete(message.tool_call_id)) continue;
      reject(
        `messages[${index}]: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.`,
      );
    }
    if (open.size) {
      reject(
        `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${[...open].join(', ')}`,
      );
    }
    if (message && message.role === messages[index - 1]?.role && message.role !== 'system')
      reject('Conversation roles must alternate user/assistant/user/assistant/...');
    if (message?.role !== 'assistant') continue;
    if (message.content == null && !message.tool_calls)
      reject(`Invalid value for 'messages[${index}].content': expected a string, got null.`);
    for (const { id } of message.tool_calls ?? []) {
      if (open.has(id)) reject(`Duplicate value for 'tool_call_id' of '${id}', in messages[${index}]`);
      open.add(id);
    }
  }
}

function checkContent({ messages }: ChatRequest, { reasoning, signs, noPdf }: Dialect): void {
  messages.forEach((message, index) => {
    if (noPdf && Array.isArray(message.content) && message.content.some(({ type }) => type === 'file')) reject(noPdf);
    if (message.role !== 'assistant') return;
    for (const field of ['reasoning', 'reasoning_content', 'reasoning_details'] as const) {
      if (message[field] && field !== reasoning && !(signs && field === 'reasoning_details'))
        reject(`Unknown parameter: 'messages[${index}].${field}'.`);
    }
    if (message.reasoning_details?.some(({ text, signature }) => text && signature !== signatureOf(text)))
      reject(`messages.${index}.content.0: Invalid \`signature\` in \`thinking\` block`);
  });
}

/** Throws a `Rejection` for the first rule that a request breaks. */
export function checkChat(request: ChatRequest, dialect: Dialect): void {
  if (request.max_tokens && request.max_completion_tokens)
    reject("Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.");
  if (request.max_tokens && REASONING_MODEL.test(request.model)) {
    reject(
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      400,
      { error_code: 'unsupported_parameter' },
    );
  }
  if (request.stream_options && !request.stream)
    reject("The 'stream_options' parameter is only allowed when 'stream' is enabled.");
  JSON.stringify(dialect.anchoredPatterns && request.tools, (key, value: unknown) =>
    key === 'pattern' && typeof value === 'string' && !/^\^.*\$$/s.test(value)
      ? reject("JSON schema conversion failed: Pattern must start with '^' and end with '$'")
      : value,
  );
  checkPairing(request);
  checkContent(request, dialect);
}
