import { fromLatin1, fromText, result, toLatin1, toText } from './bytes.js';
import { command, parseOptions } from './command.js';
import { fromPosix } from './patterns.js';

const CONTROLS: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const ONE = String.raw`\\[0-7]{1,3}|\\.|.`;

const span = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, at) => String.fromCodePoint(from + at));

function codeOf(text: string): number {
  if (/^\\[0-7]/.test(text)) return parseInt(text.slice(1), 8);
  return (/^\\./s.test(text) ? (CONTROLS[text[1]!] ?? text.slice(1)) : text).codePointAt(0)!;
}

function membersOf(set: string): string[] {
  const parts = set.matchAll(new RegExp(String.raw`(\[:\w+:\])|\[(${ONE})\*(\d*)\]|(${ONE})(?:-(${ONE}))?`, 'gsu'));
  return [...parts].flatMap(([whole, name, repeated, count, from = repeated!, to = from]) => {
    if (name) return span(0, 127).filter((char) => new RegExp(fromPosix(`[${name}]`, 'basic'), 'u').test(char));
    if (codeOf(from) > codeOf(to)) throw new Error(`range-endpoints of '${whole}' are in reverse order`);
    return Array.from({ length: Number(count) || 1 }, () => span(codeOf(from), codeOf(to))).flat();
  });
}

/** `tr`. It works on bytes as GNU's does, unless a set names a character beyond ASCII, which that would cut apart. */
export const tr = command('tr', async (args, { read }) => {
  const first = args.findIndex((arg, at) => args[at - 1] === '--' || !/^-[a-zA-Z]|^--/.test(arg));
  const { has } = parseOptions(args.slice(0, first), 'c C complement, d delete, s squeeze-repeats, t truncate-set1');
  const sets = first < 0 ? [] : args.slice(first);
  const needed = has('d') ? 1 + Number(has('s')) : 2;
  if (sets.length !== needed && !(sets.length === 1 && has('s') && !has('d')))
    throw new Error(`give ${needed} set(s) of characters`);
  const [from, to] = sets.map(membersOf) as [string[], string[]?];
  if (to && !to.length && !has('t')) throw new Error('the second set must not be empty');
  const places = new Map(from.map((char, at) => [char, at]));
  const isChosen = (char: string) => places.has(char) !== has('c');
  const repeats = new Set(to);
  const isText = /[\u0080-\uffff]/.test(sets.join(''));
  const members = from.map((char) => `\\u{${codeOf(char).toString(16)}}`).join('');
  const replace = (char: string) => (has('d') ? '' : (to![places.get(char) ?? -1] ?? (has('t') ? char : to!.at(-1)!)));
  let text = (isText ? toText : toLatin1)(await read('-'));
  if (has('d') || to) text = text.replace(new RegExp(`[${has('c') ? '^' : ''}${members}]`, 'gu'), replace);
  if (has('s'))
    text = text.replace(/(.)\1+/gsu, (run, char) => ((to ? repeats.has(char) : isChosen(char)) ? char : run));
  return result(0, (isText ? fromText : fromLatin1)(text));
});
