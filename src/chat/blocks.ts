import type { Links, MarkedToken, Token, Tokens } from 'marked';
import { lex, lexer } from './lexer.js';

/** A block that grows past this many characters is cut, so that only its end is lexed and drawn again. */
const LONG = 3000;
/** How far before its end. Emphasis that is still open there stays as it was written. */
const MARGIN = 1000;

/** One block of Markdown: a token, or the pieces of a long paragraph, list, table or code block. */
export type Block = Token[];

/** Splits growing Markdown into blocks. Only its end is lexed again, and earlier tokens keep their identity. */
export class Blocks {
  #text = '';
  #closed: Block[] = [];
  #open: Token[] = [];
  /** Where the text that can still change begins. */
  #offset = 0;
  /** The finished pieces of the first open block, and the text that makes its rest lex as the same kind. */
  #pieces: Token[] = [];
  #opening = '';
  /** The link definitions in the closed text, and as JSON all that the blocks were lexed with. */
  #links?: Links;
  #defined = '{}';

  of(source: string): Block[] {
    const text = source.replace(/\r\n?/g, '\n');
    if (!text.startsWith(this.#text)) this.#reopen();
    this.#text = text;

    const rest = this.#opening + text.slice(this.#offset);
    const lexed = lex(rest, this.#links);
    const defined = JSON.stringify(lexed.links ?? {});
    // A new link definition changes blocks on both sides of it, and the line under a paragraph can change its kind.
    const isLocal = defined === this.#defined && (this.#pieces[0] ?? lexed[0])?.type === lexed[0]?.type;
    this.#defined = defined;
    if (!isLocal && this.#reopen()) return this.of(text);

    const tokens = lexed.map((token, i) => (isSame(this.#open[i], token) ? this.#open[i]! : token));
    const open = tokens.map((token, i) => (i ? [token] : [...this.#pieces, token]));
    const blocks = [...this.#closed, ...open];
    const long = (tokens.at(-1)?.raw.length ?? 0) > LONG && cut(tokens.at(-1) as MarkedToken, lexed.links);
    const done = long ? tokens.length - 1 : finished(tokens);
    const raw = rawOf(tokens.slice(0, done)) + (long ? long.raw : '');
    this.#open = tokens;
    if (raw.length > this.#opening.length && rest.startsWith(raw)) {
      this.#closed.push(...open.slice(0, done));
      if (defined !== '{}') this.#links = lex(raw, this.#links).links;
      this.#open = tokens.slice(done);
      this.#offset += raw.length - this.#opening.length;
      this.#pieces = long ? open[done]!.with(-1, long.piece) : [];
      this.#opening = long ? long.opening : '';
    }
    return blocks;
  }

  /** Returns whether any text was closed. */
  #reopen(): boolean {
    const any = this.#offset > 0;
    this.#offset = 0;
    this.#closed = [];
    this.#open = [];
    this.#pieces = [];
    this.#opening = '';
    this.#links = undefined;
    return any;
  }
}

const rawOf = (tokens: Token[]) => tokens.map((token) => token.raw).join('');

/** The start of a long block as a piece of its own, if it has a place where it can be cut unseen. */
function cut(token: MarkedToken, links?: Links): { raw: string; piece: Token; opening: string } | undefined {
  const limit = token.raw.length - MARGIN;
  if (token.type === 'list') {
    const items = token.items.slice(0, -2);
    return items[0] && { raw: rawOf(items), piece: { ...token, items }, opening: '' };
  }
  if (token.type === 'paragraph') {
    let start = 0;
    for (const { type, raw } of token.tokens) {
      const from = Math.max(start, limit);
      const at = type === 'text' ? raw.slice(from - start).search(/(?<=[ \p{Lo}])\p{L}/u) : -1;
      if (at >= 0) {
        const head = rawOf(token.tokens).slice(0, from + at);
        return { raw: head, piece: { ...token, tokens: lexer(links).inlineTokens(head) }, opening: '' };
      }
      start += raw.length;
    }
  }
  const lines = token.type === 'table' ? /.*\n.*\n/ : token.type === 'code' && !token.codeBlockStyle && /.*\n/;
  const opening = lines && lines.exec(token.raw)?.[0];
  const raw = token.raw.slice(0, token.raw.lastIndexOf('\n', limit) + 1);
  if (!opening || raw.length <= opening.length) return undefined;
  if (token.type !== 'code') return { raw, piece: lex(raw, links)[0]!, opening };
  const text = token.text.split('\n', raw.split('\n').length - 2).join('\n');
  return { raw, piece: { ...token, text }, opening };
}

/**
 * How many tokens more text cannot change: those up to a blank line that has two blocks after it.
 * One is too few, as `2` joins the list before it when it becomes `2. item`. A heading needs no blank line.
 */
function finished(tokens: Token[]): number {
  const open = tokens.filter((token) => token.type !== 'space').at(-2);
  const before = tokens.slice(0, open ? tokens.indexOf(open) : 0);
  return before.findLastIndex(({ type }) => type === 'space' || type === 'heading') + 1;
}

function isSame(a: Tokens.Generic | undefined, b: Tokens.Generic): boolean {
  return a?.raw === b.raw && a.type === b.type && a.text === b.text;
}
