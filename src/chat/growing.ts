import { Directive, directive } from 'lit/directive.js';

class Growing extends Directive {
  readonly #node = new Text();

  render(text: string): Text {
    const { data } = this.#node;
    let same = text.startsWith(data) ? data.length : 0;
    while (same < data.length && text[same] === data[same]) same++;
    if (text !== data) this.#node.replaceData(same, data.length, text.slice(same));
    return this.#node;
  }
}

/** Text that may grow. Only its changed end is replaced, so a selection in it stays. */
export const growing = directive(Growing);
