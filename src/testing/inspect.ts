import { blocksOf, readPrompt } from './prompt.js';
import type { Block, MessagesRequest, RecordedRequest } from './types.js';

/** A tool result, reduced to what tests look at. */
export interface ToolResult {
  id: string;
  text: string;
  isError: boolean;
}

function bodyOf(request: MessagesRequest | RecordedRequest): MessagesRequest {
  return 'messages' in request ? request : request.body;
}

function trailingBlocks(request: MessagesRequest | RecordedRequest): Block[] {
  const { messages } = bodyOf(request);
  return messages
    .slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
    .flatMap(({ role, content }) => (role === 'user' ? blocksOf(content) : []));
}

function textOf(blocks: Block[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

/** The text blocks of the user turns since the model last spoke, joined by newlines. */
export function lastUserText(request: MessagesRequest | RecordedRequest): string {
  return textOf(trailingBlocks(request));
}

/** The tool results in the user turns since the model last spoke. */
export function toolResults(request: MessagesRequest | RecordedRequest): ToolResult[] {
  return trailingBlocks(request)
    .filter((block) => block.type === 'tool_result')
    .map((block) => ({
      id: block.tool_use_id ?? '',
      text: textOf(blocksOf(block.content)),
      isError: block.is_error === true || block.status === 'failed',
    }));
}

/** Whether `later` has the system prompt and tools of `earlier` and only adds to its messages. Cache markers are ignored. */
export function extendsRequest(
  earlier: MessagesRequest | RecordedRequest,
  later: MessagesRequest | RecordedRequest,
): boolean {
  const keys = (request: MessagesRequest | RecordedRequest) => {
    const { tools, system, blocks } = readPrompt(bodyOf(request));
    return [[...tools, ...system].map(({ key }) => key).join(''), ...blocks.map(({ key }) => key)];
  };
  const grown = keys(later);
  return keys(earlier).every((key, i) => key === grown[i]);
}
