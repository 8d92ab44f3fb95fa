/** `printf` and `seq`, which print numbers as C does. just-bash's round halves up, and lose digits of exponents. */
import { format } from './awk/values.js';
import { fromLatin1, fromText, result, toLatin1, toText } from './bytes.js';
import { command, parseOptions } from './command.js';
import { wrap } from './internals.js';

const DECIMAL = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/i;
const INTEGER = /^\s*[-+]?(0x[\da-f]+|0[0-7]*|\d+)/i;
const MOST_NUMBERS = 10_000_000;

function integerOf(text: string): bigint {
  const digits = text.replace(/^\s*[-+]?/, '').replace(/^0(?=\d)/, '0o');
  return BigInt(digits) * (text.includes('-') ? -1n : 1n);
}

wrap('printfField', (original, given, kind, text, most) => {
  const directive = given.replace(/[hlL](?=.$)/, '');
  // Widths count bytes.
  if (kind === 's')
    return { value: toText(fromLatin1(format(directive.replace(/^%0+/, '%'), [toLatin1(fromText(text))]))) };
  // Letters beyond ASCII need no quotes, and just-bash's escapes for them are wrong.
  if (kind === 'q' && /[^\0-\x7f]/.test(text))
    // oxlint-disable-line no-control-regex
    return { value: text.replace(/[\0-\x7f]+/g, (run) => original('%q', kind, run, most).value) }; // oxlint-disable-line no-control-regex
  if (!/[diouxXeEfFgG]/.test(kind)) return original(given, kind, text, most);
  const number = /^['"]./.test(text) ? String(text.codePointAt(1)) : text || '0';
  const isWhole = /[diouxX]/.test(kind);
  const valid = (isWhole ? INTEGER : DECIMAL).exec(number)?.[0];
  const whole = isWhole ? integerOf(valid ?? '0') : 0n;
  const value = !isWhole ? Number(valid ?? 0) : /[di]/.test(kind) ? whole : BigInt.asUintN(64, whole);
  return {
    value: format(directive, [value]),
    parseError: valid !== number,
    parseErrMsg: `printf: ${text}: invalid number\n`,
  };
});

/** Counts in decimal, so steps of 0.1 do not drift. */
export const seq = command('seq', (args) => {
  const at = args.findIndex((arg, at) => /^-?[\d.]/.test(arg) && !/^-w?[fs]$/.test(args[at - 1] ?? ''));
  const given = at < 0 ? args : args.toSpliced(at, 0, '--');
  const { operands, has, get } = parseOptions(given, 'f format=, s separator=, w equal-width');
  const wrong = operands.find((text) => !/^[-+]?(\d+\.?\d*|\.\d+)$/.test(text));
  if (wrong !== undefined) throw new Error(`invalid floating point argument: '${wrong}'`);
  if (!operands.length || operands.length > 3) throw new Error('give LAST, FIRST LAST, or FIRST STEP LAST');
  const texts = [operands.length > 1 ? operands[0]! : '1', operands.length > 2 ? operands[1]! : '1', operands.at(-1)!];
  const places = texts.map((text) => text.split('.')[1]?.length ?? 0);
  const [shown, scale] = [Math.max(places[0]!, places[1]!), Math.max(...places)];
  const [first, step, last] = texts.map((text, at) =>
    BigInt(text.replace('.', '') + '0'.repeat(scale - places[at]!)),
  ) as [bigint, bigint, bigint];
  if (!step) throw new Error('the step must not be 0');
  if ((last - first) / step > MOST_NUMBERS) throw new Error(`more than ${MOST_NUMBERS} numbers do not fit here`);
  const width = Math.max(...[texts[0]!, texts[2]!].map((text) => text.split('.')[0]!.length)) + (shown && shown + 1);
  const template = get('f') ?? `%${has('w') ? `0${width}` : ''}${scale ? `.${shown}f` : 'd'}`;
  if (has('f') && !/^[^%]*%[-+ #0]*\d*\.?\d*[efg][^%]*$/i.test(template.replaceAll('%%', '')))
    throw new Error(`the format '${template}' must have one of %e, %f and %g`);
  const items: string[] = [];
  for (let value = first; step > 0 ? value <= last : value >= last; value += step)
    items.push(template === '%d' ? String(value) : format(template, [scale ? Number(value) / 10 ** scale : value]));
  return result(0, items.length ? `${items.join(get('s') ?? '\n')}\n` : '');
});
