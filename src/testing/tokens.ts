import { innerBlocks } from './prompt.js';
import type { Block } from './types.js';

const CHARACTERS_A_TOKEN = 4;
const TOKENS_AN_ATTACHMENT = 1600;

function count(text = ''): number {
  return Math.ceil(text.length / CHARACTERS_A_TOKEN);
}

/** A deterministic estimate of the tokens in a block or a tool definition. */
export function tokensOf(block: Block): number {
  switch (block.type) {
    case 'text':
      return count(block.text);
    case 'thinking':
      return count(block.thinking);
    case 'tool_use':
      return count(block.name) + count(JSON.stringify(block.input));
    case 'tool_result':
      return innerBlocks(block).reduce((sum, inner) => sum + tokensOf(inner), 1);
    case 'image':
    case 'document':
      return block.source?.type === 'text' ? count(block.source.data) : TOKENS_AN_ATTACHMENT;
    default:
      return block.defer_loading ? 0 : count(JSON.stringify({ ...block, cache_control: undefined }));
  }
}
