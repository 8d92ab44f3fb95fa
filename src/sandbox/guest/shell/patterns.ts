/** The regular expressions of POSIX and Perl, as sources for JavaScript's with the flags `s` and `u`. */

/** A character of a word. */
export const WORD = String.raw`[\p{L}\p{N}_]`;
const CLASSES: Record<string, string> = {
  alpha: String.raw`\p{L}`,
  alnum: String.raw`\p{L}\p{N}`,
  upper: String.raw`\p{Lu}`,
  lower: String.raw`\p{Ll}`,
  digit: '0-9',
  xdigit: '0-9A-Fa-f',
  space: String.raw`\s`,
  blank: String.raw` \t`,
  punct: String.raw`\p{P}\p{S}`,
  cntrl: String.raw`\p{Cc}`,
  print: String.raw`\P{C}`,
  graph: String.raw`\p{L}\p{M}\p{N}\p{P}\p{S}`,
  ascii: String.raw`\0-\x7f`,
};
const ESCAPES: Record<string, string> = {
  w: WORD,
  W: `[^${WORD.slice(1)}`,
  '<': `(?<!${WORD})(?=${WORD})`,
  '>': `(?<=${WORD})(?!${WORD})`,
  b: `(?:(?<!${WORD})(?=${WORD})|(?<=${WORD})(?!${WORD}))`,
};

/** Alternatives that are plain words. POSIX takes the longest and JavaScript the first, so they are put longest first. */
const PLAIN = String.raw`(?:[\p{L}\p{N} _,:;=<>/@#%&!~'"-]|\\\.)+`;
const CHOICES = new RegExp(
  String.raw`(?<=^|(?<!\\)\()(${PLAIN}(?:\|${PLAIN})+)(?=\)|$)|\\.|\[(?:\\.|[^\]\\])*\]`,
  'gsu',
);

/** A pattern that matches just this text. */
export const literal = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** What a class such as `alpha` stands for between brackets. Throws if there is no such class. */
export function named(name: string): string {
  if (Object.hasOwn(CLASSES, name)) return CLASSES[name]!;
  throw new Error(`[:${name}:] is not a class of characters`);
}

/**
 * A POSIX pattern as JavaScript's. In a basic one, `\(`, `\{`, `\|`, `\+` and `\?` are the operators. In awk's,
 * a backslash escapes within brackets too.
 */
export function fromPosix(pattern: string, dialect: 'basic' | 'extended' | 'awk'): string {
  const isBasic = dialect === 'basic';
  const member = String.raw`\[:(\w+):\]|${dialect === 'awk' ? '\\\\.|' : ''}`;
  const interval = isBasic ? String.raw`\\\{\d*,?\d*\\\}` : String.raw`\{(?:\d+,?\d*|,\d+)\}`;
  const tokens = pattern.match(new RegExp(String.raw`\[\^?\]?(?:${member}[^\]])*\]|${interval}|\\?.`, 'gsu')) ?? [];
  const operatorOf = (token = '') => (isBasic ? /^\\([()|+?])$/ : /^([()|+?])$/).exec(token)?.[1];
  return tokens
    .map((token, at) => {
      const isFirst = !at || /[(|]/.test(operatorOf(tokens[at - 1]) ?? '');
      const isLast = at === tokens.length - 1 || /[)|]/.test(operatorOf(tokens[at + 1]) ?? '');
      if (operatorOf(token)) return operatorOf(token);
      if (/^\\?\{.*\}$/.test(token)) return token.replaceAll('\\', '').replace('{,', '{0,');
      if (token === '[') throw new Error('Unmatched [, [^, [:, [., or [=');
      if (token === '\\') throw new Error('Trailing backslash');
      if (/^\[:\w+:\]$/.test(token)) throw new Error(`write a class of characters as [${token}], not ${token}`);
      if (token[0] === '[') {
        const escape = (found: string, name?: string) =>
          name ? named(name) : `\\u{${found.codePointAt(found.length > 1 ? 1 : 0)!.toString(16)}}`;
        return `[${token.slice(1, -1).replace(new RegExp(String.raw`${member}[[\]\\]`, 'gsu'), escape)}]`;
      }
      if (token[0] === '\\') return ESCAPES[token[1]!] ?? (/[1-9sSB]/.test(token) ? token : literal(token.slice(1)));
      const isSpecial = { '.': true, '*': !isFirst, '^': !isBasic || isFirst, $: !isBasic || isLast }[token];
      return isSpecial ? token : literal(token);
    })
    .join('')
    .replace(
      CHOICES,
      (whole, words?: string) =>
        words
          ?.split('|')
          .sort((a, b) => b.length - a.length)
          .join('|') ?? whole,
    );
}

/** Perl's patterns are JavaScript's, but for `\K`, a few escapes, and the leniency that the `u` flag ends. */
export const fromPerl = (pattern: string) =>
  pattern
    .replace(
      /\[:(\w+):\]|\\x\{(\w+)\}|\\([pP]\{[^}]*\}|.)|\{\d+,?\d*\}|([{}])/gs,
      (whole, name, code, escaped, brace) => {
        if (name || code) return name ? named(name) : `\\u{${code}}`;
        if (escaped && /^[\W_]$/.test(escaped)) return `\\u{${escaped.charCodeAt(0).toString(16)}}`;
        return brace ? `\\${brace}` : ({ A: '^', z: '$', Z: '$', h: '[ \\t]' }[escaped as string] ?? whole);
      },
    )
    .replace(/^\(\?[is]+\)/, '')
    .replace(/^(.*?)\\K/s, '(?<=$1)');
