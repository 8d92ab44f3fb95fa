/** Reads a script for `sed`. */
import { toText } from './bytes.js';
import { fromPosix, literal } from './patterns.js';

/** An empty pattern, which stands for the last one used, is `null`. */
export type Address =
  | { kind: 'line'; line: number; step: number }
  | { kind: '+' | '~'; count: number }
  | { kind: '$' }
  | { kind: 'pattern'; pattern: RegExp | null };

/** One command of a sed script, named by its letter, with the addresses that choose its lines. */
export interface Step {
  name: string;
  from?: Address;
  to?: Address;
  isNegated: boolean;
  /** A text, label, file name, exit code or replacement. */
  text: string;
  /** Where a branch goes, or a block ends. */
  target?: number;
  pattern?: RegExp | null;
  flags?: string;
  /** For `w`, as a command or a flag. */
  file?: string;
  mapping?: Map<string, string>;
}

const CONTROLS: Record<string, string> = { n: '\n', t: '\t', r: '\r', f: '\f', v: '\v', a: '\x07' };

/** Resolves escapes for control characters and bytes, and gives each result to `quote`. */
function resolve(text: string, quote: (text: string) => string): string {
  return text.replace(/((?:\\x[\da-fA-F]{2})+)|\\(.)/gs, (whole, hex?: string, char = '') => {
    if (hex) return quote(toText(Uint8Array.from(hex.split('\\x').slice(1), (digits) => parseInt(digits, 16))));
    return CONTROLS[char] ?? whole;
  });
}

const unescape = (text: string) => resolve(text, (bytes) => bytes.replaceAll('\\', '\\\\')).replace(/\\(.?)/gs, '$1');

/** The steps of a script. Throws if it is not valid. */
export function parseScript(script: string, isExtended: boolean): Step[] {
  const steps: Step[] = [];
  const blocks: Step[] = [];
  let at = 0;
  const fail = (what: string) => new Error(`-e expression #1, char ${at}: ${what}`);

  function take(pattern: RegExp): string[] {
    const sticky = new RegExp(pattern, 'sy');
    sticky.lastIndex = at;
    const found = sticky.exec(script);
    at += found?.[0].length ?? 0;
    return found ?? [];
  }

  function until(end: string, isPattern: boolean): string {
    const bracket = isPattern ? String.raw`\[\^?\]?(?:\[:\w+:\]|[^\]\n])*\]|` : '';
    const [, text] = take(new RegExp(String.raw`((?:\\.|${bracket}[^\\${isPattern ? '[' : ''}\n])*?)${literal(end)}`));
    if (text === undefined) throw fail(`a part of the command does not end with ${end}`);
    // An escaped delimiter is that character alone.
    const bare = isPattern && !isExtended && /[|+?(){}]/.test(end);
    return bare ? text.replace(/\\(.)/gs, (whole, char) => (char === end ? char : whole)) : text;
  }

  function compile(source: string, flags = ''): RegExp | null {
    const plain = resolve(source, (text) => text.replace(/[$*.[\\^]/g, '\\$&'));
    const options = `gsu${/i/i.test(flags) ? 'i' : ''}${/m/i.test(flags) ? 'm' : ''}`;
    return source ? new RegExp(fromPosix(plain, isExtended ? 'extended' : 'basic'), options) : null;
  }

  function address(): Address | undefined {
    const [whole, sign, number, step = 0, end] = take(/([+~]?)(\d+)(?:~(\d+))?|\$|\/|\\(.)/);
    if (!whole) return undefined;
    if (sign) return { kind: sign as '+' | '~', count: Number(number) };
    if (number) return { kind: 'line', line: Number(number), step: Number(step) };
    if (whole === '$') return { kind: '$' };
    return { kind: 'pattern', pattern: compile(until(end ?? '/', true), take(/[IM]*/)[0]) };
  }

  function readArguments(step: Step): void {
    const { name } = step;
    if (/[aic]/.test(name)) step.text = unescape(take(/[ \t]*(?:\\\n?)?((?:\\.?|[^\n])*)/)[1]!);
    else if (/[:btT]/.test(name)) step.text = take(/[ \t]*([^\s;}]*)/)[1]!;
    else if (/[qQ]/.test(name)) step.text = take(/[ \t]*(\d*)/)[1]!;
    else if (/[rw]/.test(name)) step[name === 'r' ? 'text' : 'file'] = take(/[ \t]*([^\n]*)/)[1]!;
    else if (/[sy]/.test(name)) {
      const [end = '/'] = take(/./);
      const [first, second] = [until(end, name === 's'), until(end, false)];
      if (name === 'y') {
        const [from, to] = [Array.from(unescape(first)), Array.from(unescape(second))];
        if (from.length !== to.length) throw fail("the strings for `y' have different lengths");
        step.mapping = new Map(from.map((char, index) => [char, to[index]!]));
        return;
      }
      const [, flags, file] = take(/([gpiImM\d]*)(?:w[ \t]*([^\n]*))?/);
      const text = resolve(second, (bytes) => bytes.replace(/[\\&]/g, '\\$&'));
      Object.assign(step, { pattern: compile(first, flags), text, flags, file });
      const groups = step.pattern ? new RegExp(`${step.pattern.source}|`, 'su').exec('')!.length : 10;
      const missing = [...text.matchAll(/\\(.)/gs)].find(([, digit]) => Number(digit) >= groups);
      if (missing) throw fail(`invalid reference ${missing[0]} on \`s' command's RHS`);
    } else if (!/[{}=dDgGhHlnNpPxzF]/.test(name)) throw fail(`unknown command: \`${name}'`);
  }

  while ((take(/(?:[\s;]|#[^\n]*)*/), at < script.length)) {
    const from = address();
    const to = from && take(/\s*,\s*/)[0] ? address() : undefined;
    const [, negation, name = '?'] = take(/[ \t]*(!?)[ \t]*(.)/);
    const step: Step = { name, from, to, isNegated: !!negation, text: '' };
    readArguments(step);
    if (name === '{') blocks.push(step);
    else if (!take(/[ \t]*(?=[;\n}#]|$)/).length) throw fail('extra characters after the command');
    if (name === '}' && !blocks.length) throw fail("unexpected `}'");
    if (name === '}') blocks.pop()!.target = steps.length;
    steps.push(step);
  }
  if (blocks.length) throw fail("unmatched `{'");
  for (const step of steps.filter(({ name }) => /[btT]/.test(name))) {
    step.target = step.text ? steps.findIndex(({ name, text }) => name === ':' && text === step.text) : steps.length;
    if (step.target < 0) throw new Error(`can't find label for jump to \`${step.text}'`);
  }
  return steps;
}

/** Bytes as `l` shows them. */
export function visible(bytes: Uint8Array): string {
  const escapes = Array.from(bytes, (byte) => {
    const char = String.fromCharCode(byte);
    const letter = char === '\\' ? char : Object.keys(CONTROLS).find((name) => CONTROLS[name] === char);
    return letter ? `\\${letter}` : /[ -~]/.test(char) ? char : `\\${byte.toString(8).padStart(3, '0')}`;
  });
  return escapes.join('');
}
