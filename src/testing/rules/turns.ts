import type { Model } from '../models.js';
import type { Pauses } from '../pauses.js';
import { isThinking, type Prompt, type Turn } from '../prompt.js';
import { reject } from '../rejection.js';
import type { MessagesRequest } from '../types.js';

/** The service's own work, after which an assistant turn can be resumed. */
const SERVER_WORK = /^(server_tool_use|mcp_tool_use|compaction|\w+_tool_result)$/;

function checkSystemTurn({ index }: Turn, previous: Turn | undefined, next: Turn | undefined, model: Model): void {
  if (!model.systemMessages) reject(`messages.${index}: role 'system' is not supported on this model`);
  if (previous?.role !== 'user' && !SERVER_WORK.test(previous?.blocks.at(-1)?.block.type ?? ''))
    reject(`messages.${index}: role 'system' must follow a 'user' message or server tool use`);
  if (next?.role === 'user') reject(`messages.${index}: role 'system' must be last or precede an 'assistant' message`);
}

function checkPrefill({ blocks }: Turn, model: Model): void {
  if (blocks.some(({ block }) => SERVER_WORK.test(block.type))) return;
  if (!model.prefill && blocks.length)
    reject('This model does not support assistant message prefill. The conversation must end with a user message.');
  if (/\s$/.test(blocks.at(-1)?.block.text ?? ''))
    reject('messages: final assistant content cannot end with trailing whitespace');
}

/** With a thinking budget, the assistant turn that began the tool loop still under way must open with its thinking. */
function checkOpenLoop(turns: Turn[]): void {
  const asked = turns.findLastIndex(
    ({ role, blocks }) => role === 'user' && !blocks.some(({ block }) => block.type === 'tool_result'),
  );
  const first = turns.slice(asked + 1).find(({ role }) => role === 'assistant')?.blocks[0];
  if (first && !isThinking(first.block))
    reject(
      `${first.path}.type: Expected \`thinking\` or \`redacted_thinking\`, but found \`${first.block.type}\`. When \`thinking\` is enabled, a final \`assistant\` message must start with a thinking block.`,
    );
}

/** The rules on whole messages and their order. */
export function checkTurns(
  { messages, thinking }: MessagesRequest,
  { turns }: Prompt,
  model: Model,
  pauses: Pauses,
): void {
  const last = turns.at(-1) ?? reject('messages: at least one message is required');
  const resumed = pauses.has(last) ? last : undefined;
  messages.forEach((message, i) => {
    const mayBeEmpty = (message.role === 'assistant' && i === messages.length - 1) || 'output_config' in message;
    if (!message.content.length && !mayBeEmpty)
      reject(`messages.${i}: ${message.role} messages must have non-empty content`);
  });
  turns.forEach((turn, i) => {
    if (turn.role === 'system') checkSystemTurn(turn, turns[i - 1], turns[i + 1], model);
    if (turn !== resumed && turn.blocks.at(-1)?.block.type === 'thinking')
      reject(`messages.${turn.index}: The final block in an assistant message cannot be \`thinking\`.`);
  });
  if (last.role === 'assistant' && !resumed) checkPrefill(last, model);
  if (thinking?.type === 'enabled') checkOpenLoop(turns);
}
