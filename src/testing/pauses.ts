import { keyOf, type Prompt, type Turn } from './prompt.js';
import type { Block } from './types.js';

const keys = (turn: Turn | undefined) => (turn?.role === 'assistant' ? turn.blocks.map(({ key }) => key) : []);

/** The assistant turns that ended in `pause_turn`. Sending one back unchanged resumes it, and is no prefill. */
export class Pauses {
  readonly #turns = new Set<string>();

  /** A reply to a resumed turn is more of that turn. */
  add({ turns }: Prompt, reply: Block[]): void {
    this.#turns.add([...keys(turns.at(-1)), ...reply.map((block) => keyOf('assistant', block))].join());
  }

  has(turn: Turn): boolean {
    return turn.role === 'assistant' && this.#turns.has(keys(turn).join());
  }

  clear(): void {
    this.#turns.clear();
  }
}
