import { textBlock, textOf, type Block, type ThinkingBlock, type Turn } from '../protocol/content.js';
import { once, toJson } from './json.js';

/** Reasoning from chat completions. It goes back as it came: under the same field, or as OpenRouter's details. */
export interface Reasoning extends ThinkingBlock {
  field?: 'reasoning' | 'reasoning_content';
  details?: object[];
}

const turnJson = once<Turn>(({ role, content }) =>
  (role === 'user' ? userMessages(content) : [assistantMessage(content)]).map(toJson).join(),
);

/** The JSON of a conversation's chat messages, in pieces to be joined by commas. */
export function toMessages(system: string, turns: Turn[]): string[] {
  // Many chat templates refuse two turns of one role in a row.
  const merged: Turn[] = [];
  for (const turn of turns) {
    const same = merged.at(-1)?.role === turn.role && merged.pop();
    merged.push(same ? { role: turn.role, content: [...same.content, ...turn.content] } : turn);
  }
  return [toJson({ role: 'system', content: system }), ...merged.map(turnJson)];
}

function assistantMessage(content: Block[]): object {
  const calls = content.filter((block) => block.type === 'tool_use');
  const { thinking, field, details }: Partial<Reasoning> = content.find((block) => block.type === 'thinking') ?? {};
  return {
    role: 'assistant',
    content: textOf(content, '') || (calls.length ? null : '(no text)'),
    ...(details ? { reasoning_details: details } : field && { [field]: thinking }),
    tool_calls: calls.length
      ? calls.map(({ id, name, input }) => ({ id, type: 'function', function: { name, arguments: toJson(input) } }))
      : undefined,
  };
}

/** A tool's message takes only text, so the images of results go in a user message after them all. */
function userMessages(content: Block[]): object[] {
  const messages: object[] = [];
  const said: Block[] = [];
  for (const block of content) {
    if (block.type !== 'tool_result') {
      said.push(block);
      continue;
    }
    const media = block.content.filter(({ type }) => type !== 'text');
    const text = [textOf(block.content), media.length && '[The attachment follows in the next user message.]'];
    messages.push({
      role: 'tool',
      tool_call_id: block.tool_use_id,
      content: (block.is_error ? 'Error: ' : '') + text.filter(Boolean).join('\n'),
    });
    if (media.length) said.push(textBlock(`Attached to the result of call ${block.tool_use_id}, as data:`), ...media);
  }
  if (!said.length) return messages;
  const plain = said.every(({ type }) => type === 'text');
  return [...messages, { role: 'user', content: plain ? textOf(said, '\n\n') : said.map(toPart) }];
}

function toPart(block: Block): object {
  if (block.type !== 'image' && block.type !== 'document') return block;
  const url = `data:${block.source.media_type};base64,${block.source.data}`;
  return block.type === 'image'
    ? { type: 'image_url', image_url: { url } }
    : { type: 'file', file: { filename: 'document.pdf', file_data: url } };
}
