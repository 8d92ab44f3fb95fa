/** `join`, `column` and `fold`. just-bash's drop empty cells, and put rows in another order. */
import { result } from './bytes.js';
import { command, lines, parseOptions, rowsOf, type Context } from './command.js';
import { literal } from './patterns.js';

const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\u30fc\uff01-\uff60]/gu;

const widthOf = (text: string) => Array.from(text.replace(/\p{M}/gu, '').replace(WIDE, '..')).length;
const wordsOf = (row: string) => row.match(/[^ \t]+/g) ?? [];
const allRows = async (files: string[], read: Context['read']) =>
  (await Promise.all((files.length ? files : ['-']).map(read))).flatMap(rowsOf);

const join = command('join', async (args, { read }) => {
  const known = '1=, 2=, j=, t=, a=, v=, e=, o=, i ignore-case, header, nocheck-order';
  const { operands, has, get, all } = parseOptions(args, known);
  if (operands.length !== 2) throw new Error('give two files');
  const keys = ['1', '2'].map((side) => Number(get(side) ?? get('j') ?? 1) - 1);
  const chosen = has('o') && get('o') !== 'auto' ? all('o').join().split(/[, ]/) : undefined;
  if (keys.some((key) => !(key >= 0)) || chosen?.some((field) => !/^(0|[12]\.[1-9]\d*)$/.test(field)))
    throw new Error('invalid field number');
  const tables = (await Promise.all(operands.map(read))).map((data) =>
    rowsOf(data).map((row) => (has('t') ? row.split(get('t') || '\n') : wordsOf(row))),
  );
  const output: string[] = [];

  function print(...pair: (string[] | undefined)[]): void {
    const key = pair[0] ? pair[0][keys[0]!] : pair[1]![keys[1]!];
    const others = (side: number) =>
      ((has('o') ? tables[side]![0] : pair[side]) ?? []).map((_, at) => pair[side]?.[at]).toSpliced(keys[side]!, 1);
    const named = (field: string) => (field === '0' ? key : pair[Number(field[0]) - 1]?.[Number(field.slice(2)) - 1]);
    const fields = chosen?.map(named) ?? [key, ...others(0), ...others(1)];
    output.push(fields.map((field) => field || (get('e') ?? '')).join(get('t') ?? ' '));
  }

  const at = [0, 0].fill(Number(has('header')));
  if (at[0] && tables.some(({ length }) => length)) print(tables[0]![0], tables[1]![0]);
  function keyAt(side: number): string | undefined {
    const row = tables[side]![at[side]!];
    return row && (has('i') ? (row[keys[side]!]?.toUpperCase() ?? '') : (row[keys[side]!] ?? ''));
  }
  let [isUnsorted, hasUnpaired] = [false, false];
  for (let key; (key = [keyAt(0), keyAt(1)].sort((a, b) => a!.localeCompare(b!))[0]) !== undefined;) {
    const groups = tables.map((table, side) => {
      const from = at[side]!;
      while (keyAt(side) === key) at[side]!++;
      isUnsorted ||= keyAt(side)! < key!;
      return table.slice(from, at[side]);
    }) as [string[][], string[][]];
    const lone = groups[0].length ? (groups[1].length ? -1 : 0) : 1;
    hasUnpaired ||= lone >= 0;
    if (lone < 0 && !has('v')) for (const left of groups[0]) for (const right of groups[1]) print(left, right);
    else if ([...all('a'), ...all('v')].includes(String(lone + 1)))
      for (const row of groups[lone ? 1 : 0]) print(...(lone ? [undefined, row] : [row]));
  }
  const isWrong = isUnsorted && hasUnpaired && !has('nocheck-order');
  return result(Number(isWrong), lines(output), isWrong ? 'join: input is not in sorted order\n' : '');
});

const column = command('column', async (args, { read }) => {
  const { operands, has, get } = parseOptions(args, 't table, s separator=, o output-separator=');
  if (!has('t')) throw new Error('only tables are supported here: give -t');
  const separator = new RegExp(Array.from(get('s') ?? '', literal).join('|'), 'u');
  const rows = (await allRows(operands, read)).filter((row) => row.trim());
  const cells = rows.map((row) => (get('s') ? row.split(separator) : wordsOf(row)));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, widthOf(cell))));
  const pad = (cell = '', at: number) => cell + ' '.repeat(at < widths.length - 1 ? widths[at]! - widthOf(cell) : 0);
  return result(0, lines(cells.map((row) => widths.map((_, at) => pad(row[at], at)).join(get('o') ?? '  '))));
});

const fold = command('fold', async (args, { read }) => {
  const { operands, has, get } = parseOptions(args, 'w width#, s spaces');
  const width = get('w') ?? '80';
  if (!/^[1-9]\d*$/.test(width)) throw new Error(`invalid number of columns: '${width}'`);
  const piece = new RegExp(`${has('s') ? `.{1,${width}}$|.{0,${Number(width) - 1}}[ \\t]|` : ''}.{1,${width}}`, 'gsu');
  return result(0, lines((await allRows(operands, read)).flatMap((row) => row.match(piece) ?? '')));
});

/** The commands that lay out rows. `join` wants them in the order that `sort` gives. */
export const TABLES = [join, column, fold];
