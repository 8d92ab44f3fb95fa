/** GNU's `sort`, in the locale C.UTF-8. */
import { fromLatin1, fromText, result, toLatin1 } from './bytes.js';
import { command, parseOptions } from './command.js';

const OPTIONS = [
  'b ignore-leading-blanks, d dictionary-order, f ignore-case, r reverse, n numeric-sort, g general-numeric-sort',
  'h human-numeric-sort, M month-sort, R random-sort, V version-sort, k key=, t field-separator=, o output=',
  'c check, C, m merge, s stable, u unique, z zero-terminated, S buffer-size=, T temporary-directory=, parallel=',
];
const MONTHS = 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' ');

type Rank = string | number | bigint;

function numberIn(text: string): number | bigint {
  const digits = /^[ \t]*(-?(?:\d+\.?\d*|\.\d+))/.exec(text)?.[1] ?? '0';
  return digits.length > 15 && !digits.includes('.') ? BigInt(digits) : Number(digits);
}

/** For each kind of order, what a key is compared by. */
const RANKS: Record<string, (key: string) => Rank> = {
  n: numberIn,
  g: (key) => (Number.isNaN(parseFloat(key)) ? -Infinity : parseFloat(key)),
  h: (key) =>
    Number(numberIn(key)) * 1024 ** ' KMGTPE'.indexOf(/^\s*-?[\d.]+([kKMGTPE])/.exec(key)?.[1]!.toUpperCase() ?? ' '),
  M: (key) => MONTHS.indexOf(key.trimStart().slice(0, 3).toUpperCase()),
  R: () => Math.random(),
  // Numbers compare by length and then by digits. A tilde comes before the end, and letters before other signs.
  V: (key) =>
    `${key.replace(/(\d+)|[^a-z]/gi, (char, digits?: string) => {
      const number = digits?.replace(/^0+/, '');
      if (number !== undefined) return `\x02${String.fromCharCode(number.length)}${number}`;
      return char === '~' ? '\0' : String.fromCharCode(char.charCodeAt(0) + 256);
    })}\x01`,
};

/** Reads a key such as `2,2nr`. One with no letters has `defaults`. */
function keyOf(definition: string, separator: string | undefined, defaults: string) {
  const [, ...parts] =
    /^([1-9]\d*)(?:\.(\d+))?([bdfghMnRrV]*)(?:,([1-9]\d*)(?:\.(\d+))?([bdfghMnRrV]*))?$/.exec(definition) ?? [];
  if (!parts.length) throw new Error(`invalid key '${definition}'`);
  const [first, firstChar = 1, firstLetters = '', last, lastChar = 0, lastLetters = ''] = parts;
  const [before, after] = firstLetters + lastLetters ? [firstLetters, lastLetters] : [defaults, defaults];
  const letters = before + after;
  const rank = RANKS[/[nghMRV]/.exec(letters)?.[0] ?? ''];
  const skip = (line: string, at: number, pattern: RegExp) => (
    (pattern.lastIndex = at),
    pattern.test(line) ? pattern.lastIndex : at
  );

  function endOfField(line: string, from: number): number {
    const at = separator ? line.indexOf(separator, from) : skip(line, from, /[ \t]*[^ \t]*/y);
    return at < 0 ? line.length : at;
  }

  function startOfField(line: string, field: number, skipsBlanks: boolean): number {
    let at = 0;
    while (--field > 0 && at < line.length) at = endOfField(line, at) + (separator?.length ?? 0);
    return skipsBlanks ? skip(line, at, /[ \t]*/y) : at;
  }

  return {
    direction: letters.includes('r') ? -1 : 1,
    rankOf(line: string): Rank {
      const start = startOfField(line, Number(first), before.includes('b')) + Number(firstChar) - 1;
      const lastStart = last ? startOfField(line, Number(last), after.includes('b')) : line.length;
      let key = line.slice(start, Number(lastChar) ? lastStart + Number(lastChar) : endOfField(line, lastStart));
      if (letters.includes('d')) key = key.replace(/[^ \ta-z\d]/gi, '');
      if (letters.includes('f')) key = key.replace(/[a-z]+/g, (word) => word.toUpperCase());
      return rank ? rank(key) : key;
    },
  };
}

const order = (a: Rank, b: Rank) => (a < b ? -1 : a > b ? 1 : 0);

/** Compares names as `sort -V` does. */
export const byVersion = (a: string, b: string): number => order(RANKS.V!(a), RANKS.V!(b));

/** Orders text by its bytes, as in the C locale, with all of the input in memory. It exits with 2 on an error. */
export const sort = command(
  'sort',
  async (args, { fs, at, read }) => {
    const { operands, has, get, all } = parseOptions(args, ...OPTIONS);
    if (Array.from(get('t') ?? '').length > 1) throw new Error(`multi-character tab '${get('t')}'`);
    const separator = has('t') ? toLatin1(fromText(get('t')!)) : undefined;
    const defaults = 'bdfghMnRrV'.split('').filter(has).join('');
    const keys = (has('k') ? all('k') : ['1']).map((definition) => keyOf(definition, separator, defaults));
    const end = has('z') ? '\0' : '\n';
    const files = operands.length ? operands : ['-'];
    const rows = (await Promise.all(files.map(read))).flatMap((data) => {
      const lines = toLatin1(data).split(end);
      if (!lines.at(-1)) lines.pop();
      return lines.map((line) => ({ line, ranks: keys.map((key) => key.rankOf(line)) }));
    });
    const lastResort = has('s') || has('u') ? 0 : has('r') ? -1 : 1;

    function compare(a: (typeof rows)[number], b: typeof a): number {
      for (let key = 0; key < keys.length; key++) {
        const difference = order(a.ranks[key]!, b.ranks[key]!);
        if (difference) return difference * keys[key]!.direction;
      }
      return order(a.line, b.line) * lastResort;
    }

    if (has('c') || has('C')) {
      const wrong = rows.findIndex((row, index) => index && compare(rows[index - 1]!, row) > -Number(has('u')));
      return result(Number(wrong > 0), '', wrong > 0 && has('c') ? `sort: ${files[0]}:${wrong + 1}: disorder\n` : '');
    }
    const kept = rows.sort(compare).filter((row, index) => !has('u') || !index || compare(rows[index - 1]!, row));
    const output = fromLatin1(kept.map(({ line }) => line + end).join(''));
    if (!has('o')) return result(0, output);
    await fs.writeFile(at(get('o')!), output);
    return result(0);
  },
  2,
);
