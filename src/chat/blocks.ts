import { Lexer, type Token, type Tokens } from 'marked';

/** Splits growing Markdown into blocks. Only its end is lexed again, and earlier blocks keep their identity. */
export class Blocks {
  #text = '';
  #closed: Token[] = [];
  #open: Token[] = [];
  /** Where the text of the closed blocks ends. */
  #offset = 0;

  of(source: string): Token[] {
    const text = source.replace(/\r\n?/g, '\n');
    if (!text.startsWith(this.#text)) this.#reopen();
    this.#text = text;

    const lexed = lex(text.slice(this.#offset));
    if (Object.keys(lexed.links ?? {}).length) {
      // A link definition changes blocks on both sides of it.
      return this.#reopen() ? lex(text) : lexed;
    }
    const tokens = lexed.map((token, i) => (isSame(this.#open[i], token) ? this.#open[i]! : token));
    this.#open = tokens;
    const done = tokens.slice(0, finished(tokens));
    const raw = done.map((token) => token.raw).join('');
    const blocks = [...this.#closed, ...tokens];
    if (text.startsWith(raw, this.#offset)) {
      this.#closed = [...this.#closed, ...done];
      this.#open = tokens.slice(done.length);
      this.#offset += raw.length;
    }
    return blocks;
  }

  /** Returns whether any block was closed. */
  #reopen(): boolean {
    this.#offset = 0;
    this.#open = [];
    return this.#closed.splice(0).length > 0;
  }
}

/**
 * How many tokens more text cannot change: those up to a blank line that has two blocks after it.
 * One is too few, as `2` joins the list before it when it becomes `2. item`.
 */
function finished(tokens: Token[]): number {
  const open = tokens.filter((token) => token.type !== 'space').at(-2);
  const before = tokens.slice(0, open ? tokens.indexOf(open) : 0);
  return before.findLastIndex((token) => token.type === 'space') + 1;
}

function isSame(a: Tokens.Generic | undefined, b: Tokens.Generic): boolean {
  return a?.raw === b.raw && a.type === b.type && a.text === b.text;
}

function lex(text: string): Token[] & { links?: object } {
  try {
    return Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Nesting deep enough to overflow the stack is shown as it was written.
    return [{ type: 'html', raw: text, text, block: true }];
  }
}
