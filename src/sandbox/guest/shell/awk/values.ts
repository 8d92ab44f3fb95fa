/** awk's values, and how they turn into one another. */

/** Input that looks like a number. It compares as one, and prints as it was written. */
export class Numeric {
  readonly text: string;
  readonly number: number;

  constructor(text: string) {
    this.text = text;
    this.number = Number(text);
  }
}

/** An array. An empty one also stands for an unset variable that was passed to a function, which may fill it. */
export type Table = Map<string, Value>;
/** Whatever an awk variable can hold. Undefined is one that was never set, which is both 0 and empty. */
export type Value = number | string | Numeric | Table | undefined;

const LEADING = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/i;
const WHOLE = new RegExp(`${LEADING.source}\\s*$`, 'i');
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Text that came from outside the program. */
export const fromInput = (text: string): Value => (WHOLE.test(text) ? new Numeric(text) : text);

/** As awk converts: text counts by the number that it starts with, or as 0. */
export function toNumber(value: Value): number {
  if (typeof value === 'number') return value;
  if (typeof value === 'string') return Number(LEADING.exec(value)?.[0] ?? 0);
  return value instanceof Numeric ? value.number : 0;
}

/** `template` formats a number that is not whole. */
export function toString(value: Value, template = '%.6g'): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'number') return value instanceof Numeric ? value.text : '';
  if (Number.isSafeInteger(value)) return String(value);
  return format(Number.isInteger(value) ? '%d' : template, [value]);
}

/** As awk tests: a string is true unless empty, even "0". Input that looks like a number is true unless zero. */
export const isTrue = (value: Value): boolean => !!(typeof value === 'string' ? value : toNumber(value));

/** Resolves the backslashes of a string. Those that mean something only in a pattern stay. */
export const unescape = (text: string): string =>
  text.replace(/\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|(["\\/abfnrtv\n]))/g, (_, octal, hex, char?: string) => {
    if (char) return ESCAPES[char] ?? char.trim();
    const code = octal ? parseInt(octal, 8) & 255 : parseInt(hex, 16);
    return String.fromCharCode(code > 127 ? 0xdc00 + code : code);
  });

/** Text that can be measured and sliced by character. */
export const charactersOf = (text: string): string | string[] =>
  /[\ud800-\udbff]/.test(text) ? Array.from(text) : text;

/** Counts in characters, so it never splits a surrogate pair. */
export function slice(text: string, start: number, end?: number): string {
  const part = charactersOf(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

/** `toFixed` or `toExponential`, but an exact half goes to the even digit, as in C. */
function rounded(number: number, digits: number, method: 'toFixed' | 'toExponential'): string {
  if (method === 'toFixed' && number >= 1e21) return BigInt(number) + (digits ? `.${'0'.repeat(digits)}` : '');
  const [, kept, exponent = ''] = /^(.*[02468])\.?50{40}(e.*)?$/.exec(number[method](Math.min(digits + 41, 100))) ?? [];
  return (kept ? kept + exponent : number[method](digits)).replace(/(e[-+])(\d)$/, '$10$2');
}

function unsigned(exact: number | bigint, kind: string, precision: number | undefined, keepsZeros: boolean): string {
  const number = Number(exact);
  if (!Number.isFinite(number)) return Number.isNaN(number) ? 'nan' : 'inf';
  const radix = { d: 10, i: 10, u: 10, o: 8, x: 16 }[kind];
  if (radix)
    return BigInt(exact)
      .toString(radix)
      .padStart(precision ?? 0, '0');
  if (kind !== 'g') return rounded(number, precision ?? 6, kind === 'f' ? 'toFixed' : 'toExponential');
  const digits = (precision ?? 6) || 1;
  const long = rounded(number, digits - 1, 'toExponential');
  const exponent = Number(long.split('e')[1]);
  const text = exponent < -4 || exponent >= digits ? long : rounded(number, digits - 1 - exponent, 'toFixed');
  return keepsZeros ? text : text.replace(/(\.\d*?[1-9])0+(?=e|$)|\.0+(?=e|$)/, '$1');
}

/** C's `sprintf`. */
export function format(template: string, values: (Value | bigint)[]): string {
  let at = 0;
  const next = () => {
    if (at === values.length) throw new Error(`not enough arguments for the format "${template}"`);
    const value = values[at++];
    return typeof value === 'bigint' ? Number(value) : value;
  };
  const count = (given: string) => (given === '*' ? Math.trunc(toNumber(next())) : Number(given));
  const directive = /%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?[hl]*([diouxXeEfFgGcs%])/g;
  return template.replace(directive, (_, flags: string, wide: string, exact: string | undefined, kind: string) => {
    if (kind === '%') return '%';
    const [width, precision, value] = [count(wide), exact === undefined ? undefined : count(exact), next()];
    if (Math.abs(width) > 2 ** 24 || (kind !== 's' && precision! > 90))
      throw new Error(`a size in "${template}" is too large`);
    const isLeft = flags.includes('-') || width < 0;
    let text: string;
    if (kind === 's') text = slice(toString(value), 0, precision);
    else if (kind === 'c')
      text = typeof value === 'string' ? slice(value, 0, 1) : String.fromCodePoint(toNumber(value));
    else {
      const number = /[diouxX]/.test(kind) ? Math.trunc(toNumber(value)) : toNumber(value);
      const base = flags.includes('#') && number ? ({ o: '0', x: '0x', X: '0x' }[kind] ?? '') : '';
      const sign = (number < 0 ? '-' : (/\+/.exec(flags) ?? / /.exec(flags) ?? [''])[0]) + base;
      const given = values[at - 1];
      const size = typeof given === 'bigint' ? (given < 0 ? -given : given) : Math.abs(number);
      const digits = unsigned(size, kind.toLowerCase(), precision, flags.includes('#'));
      text = sign + digits.padStart(flags.includes('0') && !isLeft ? width - sign.length : 0, '0');
      if (/[A-Z]/.test(kind)) text = text.toUpperCase();
    }
    const padding = ' '.repeat(Math.max(0, Math.abs(width) - charactersOf(text).length));
    return isLeft ? text + padding : padding + text;
  });
}
