import { Lexer, Tokenizer, type Links, type Token } from 'marked';

/** Where GitHub's Markdown would change or lose what a model means. */
class ChatTokenizer extends Tokenizer {
  /** A footnote is text to read, and no link's address. */
  override def(...given: Parameters<Tokenizer['def']>) {
    return given[0].startsWith('[^') ? undefined : super.def(...given);
  }

  /** One tilde marks a range, as in `10~20`. */
  override del(...given: Parameters<Tokenizer['del']>) {
    return given[0].startsWith('~~') ? super.del(...given) : undefined;
  }

  /** Korean, Japanese and Chinese put no space beside bold text, whatever that begins or ends with: `**50%**를`. */
  override emStrong(source: string, masked: string, before = ''): ReturnType<Tokenizer['emStrong']> {
    const [, bold, after] = /^(\*\*(?!\s)[^*\n]+(?<!\s)\*\*)(.?)/u.exec(masked.slice(-source.length)) ?? [];
    if (!bold || !/\p{Lo}/u.test(before + after)) return super.emStrong(source, masked, before);
    const raw = source.slice(0, bold.length);
    const text = raw.slice(2, -2);
    return { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) };
  }
}

/** A lexer for one text, which knows the link definitions that came before it. */
export function lexer(links?: Links): Lexer {
  const made = new Lexer({ gfm: true, breaks: true, tokenizer: new ChatTokenizer() });
  Object.assign(made.tokens.links, links);
  return made;
}

/** The blocks of a text, with all link definitions so far. It never throws. */
export function lex(text: string, links?: Links): Token[] & { links?: Links } {
  try {
    return lexer(links).lex(text);
  } catch {
    // Nesting deep enough to overflow the stack is shown as it was written.
    return [{ type: 'html', raw: text, text, block: true }];
  }
}
