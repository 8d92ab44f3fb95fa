import type { Delta } from '../protocol/content.js';

const [OPEN, CLOSE] = ['<think>', '</think>'];

/** Takes apart the text of a server that leaves the model's reasoning at its start, between `<think>` tags. */
export class ThinkTags {
  #place: 'start' | 'inside' | 'after' | 'text' = 'start';
  /** What may be the first part of a tag. */
  #held = '';

  /** The deltas that the next piece of the text makes. */
  split(piece: string): Delta[] {
    let rest = this.#held + piece;
    let thought = '';
    this.#held = '';
    if (this.#place === 'start') {
      const start = rest.trimStart();
      if (start.startsWith(OPEN)) [this.#place, rest] = ['inside', start.slice(OPEN.length)];
      else if (OPEN.startsWith(start)) [this.#held, rest] = [rest, ''];
      else this.#place = 'text';
    }
    if (this.#place === 'inside') {
      const end = rest.indexOf(CLOSE);
      const last = rest.lastIndexOf('<');
      const cut = last >= 0 && CLOSE.startsWith(rest.slice(last)) ? last : rest.length;
      if (end < 0) [thought, this.#held, rest] = [rest.slice(0, cut), rest.slice(cut), ''];
      else [this.#place, thought, rest] = ['after', rest.slice(0, end), rest.slice(end + CLOSE.length)];
    }
    if (this.#place === 'after' && (rest = rest.trimStart())) this.#place = 'text';
    const deltas: Delta[] = [
      { type: 'thinking', delta: thought },
      { type: 'text', delta: rest },
    ];
    return deltas.filter(({ delta }) => delta);
  }

  /** What was held back when the text ended. */
  end(): Delta[] {
    return this.#held ? [{ type: this.#place === 'inside' ? 'thinking' : 'text', delta: this.#held }] : [];
  }
}
