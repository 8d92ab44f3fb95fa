import { createHash, hash, type Hash } from 'node:crypto';
import type { Model } from './models.js';
import { isThinking, keyOf, type Prompt } from './prompt.js';
import { reject } from './rejection.js';
import type { Block, MessagesRequest } from './types.js';

// A signature is four digests of this length: the block's text, the history, the previous thinking block, and a
// checksum of those three. It needs no state, so a stored conversation stays valid on a new simulator.
const PART = 16;
const NONE = '0'.repeat(PART);

function digest(text: string): string {
  return hash('sha1', text).slice(0, PART);
}

/**
 * What a thinking block is bound to. Thinking is kept out of the history's digest and chained instead, which is why
 * blocks may be removed from the front but not from the middle.
 */
export class ThinkingChain {
  /** The paths of the blocks that were dropped at the request's wish. */
  readonly dropped: string[] = [];
  readonly #history: Hash = createHash('sha1');
  #previous = NONE;

  /** Reads the prompt, and rejects it at the first thinking block that does not belong where it is. */
  constructor(
    request: MessagesRequest,
    prompt: Prompt,
    private readonly model: Model,
  ) {
    const drop = request.thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block';
    const latest = prompt.turns.findLast((turn) => turn.role === 'assistant');
    let unread = [...prompt.tools.filter(({ block }) => !block.defer_loading), ...prompt.system]
      .map(({ key }) => key)
      .join('');
    for (const turn of prompt.turns) {
      for (const { block, path, key } of turn.blocks) {
        if (!isThinking(block)) {
          unread += key;
          continue;
        }
        this.#history.update(unread);
        unread = '';
        if (block.type === 'redacted_thinking' || this.#verify(block, path, turn === latest)) this.#link(block);
        else if (drop) this.dropped.push(path);
        else
          reject(
            `${path}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`,
          );
      }
    }
    this.#history.update(unread);
  }

  /** Adds the next block of the reply, and returns it signed if it is a thinking block. */
  append(block: Block): Block {
    if (block.type === 'thinking') {
      const parts = digest(block.thinking ?? '') + (this.model.binds ? this.#digest() : NONE) + this.#previous;
      block = { ...block, signature: parts + digest(parts) };
    }
    if (isThinking(block)) this.#link(block);
    else this.#history.update(keyOf('assistant', block));
    return block;
  }

  /** Rejects a forged or altered block, and says whether a genuine one fits the history. */
  #verify({ thinking = '', signature = '' }: Block, path: string, isLatest: boolean): boolean {
    const [text, history, previous] = [0, 1, 2].map((i) => signature.slice(i * PART, (i + 1) * PART));
    const genuine = signature.slice(3 * PART) === digest(signature.slice(0, 3 * PART));
    const intact = text === digest(thinking);
    if (genuine && !intact && isLatest)
      reject(
        `${path}: \`thinking\` or \`redacted_thinking\` blocks in the latest assistant message cannot be modified. These blocks must remain as they were in the original response.`,
      );
    if (!genuine || !intact) reject(`${path}: Invalid \`signature\` in \`thinking\` block`);
    if (!this.model.binds || history === NONE) return true;
    return history === this.#digest() && (this.#previous === NONE || this.#previous === previous);
  }

  #link(block: Block): void {
    this.#previous = block.signature?.slice(3 * PART) ?? digest(block.data ?? '');
  }

  #digest(): string {
    return this.#history.copy().digest('hex').slice(0, PART);
  }
}
