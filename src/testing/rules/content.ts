import { innerBlocks, walk, type Prompt } from '../prompt.js';
import { reject } from '../rejection.js';
import type { Block } from '../types.js';
import type { Protocol } from './headers.js';

/** Kinds of block that only one role may send. */
const SENDERS: Record<string, string> = {
  thinking: 'assistant',
  redacted_thinking: 'assistant',
  tool_use: 'assistant',
  tool_result: 'user',
};

function checkText(text: string | undefined, field: string): void {
  if (!text) reject(`${field}: text content blocks must be non-empty`);
  if (!/\S/.test(text)) reject(`${field}: text content blocks must contain non-whitespace text`);
}

function checkResult(block: Block, path: string): void {
  if (block.status && 'is_error' in block) reject(`${path}: \`status\` and \`is_error\` cannot be sent together`);
  if (!block.is_error && block.status !== 'failed') return;
  const content = innerBlocks(block);
  if (!content.length) reject(`${path}: content cannot be empty if \`is_error\` is true`);
  if (content.some(({ type }) => type !== 'text'))
    reject(`${path}: all content must be type \`text\` if \`is_error\` is true`);
}

/** The rules on single blocks. */
export function checkContent(prompt: Prompt, { isCurrent }: Protocol): void {
  for (const { block } of prompt.system) checkText(block.text, 'system');
  for (const { role, blocks } of prompt.turns) {
    walk(blocks, (block, path) => {
      const sender = SENDERS[block.type] ?? role;
      if (sender !== role) reject(`${path}: \`${block.type}\` blocks can only be in \`${sender}\` messages`);
      if (block.type === 'text') checkText(block.text, 'messages');
      if (block.type === 'tool_result') checkResult(block, `${path}.tool_result`);
      if (!isCurrent) return;
      if (role === 'assistant' && block.type === 'document')
        reject(`${path}: \`document\` blocks are not permitted in \`assistant\` messages`);
      if (role === 'user' && block.type === 'text' && Array.isArray(block.citations) && block.citations.length)
        reject(`${path}.text.citations: citations are not permitted on text blocks in \`user\` messages`);
    });
  }
}
