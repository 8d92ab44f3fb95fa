import { format, inspect } from 'node-inspect-extracted';

type Row = Record<string, unknown>;

const WIDE = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
const widthOf = (text: string) => Array.from(text.replace(/\p{M}/gu, '').replace(WIDE, '  ')).length;
const isObject = (value: unknown): value is Row => typeof value === 'object' && value !== null;

function cell(value: unknown): string {
  const depth = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2 ? -1 : 0;
  return inspect(value, { depth, maxArrayLength: 3, breakLength: Infinity });
}

function tableRows(data: object, only?: string[]): string[][] {
  if (data instanceof Map)
    return [['(iteration index)', 'Key', 'Values'], ...[...data].map((entry, i) => [`${i}`, ...entry.map(cell)])];
  if (data instanceof Set)
    return [['(iteration index)', 'Values'], ...[...data].map((value, i) => [`${i}`, cell(value)])];
  const entries = Object.entries(data as Row);
  const columns = only ?? [...new Set(entries.flatMap(([, row]) => (isObject(row) ? Object.keys(row) : [])))];
  const plain = entries.some(([, row]) => !isObject(row));
  const rows = entries.map(([index, row]) => [
    index,
    ...columns.map((column) => (isObject(row) && Object.hasOwn(row, column) ? cell(row[column]) : '')),
    ...(plain ? [isObject(row) ? '' : cell(row)] : []),
  ]);
  return [['(index)', ...columns, ...(plain ? ['Values'] : [])], ...rows];
}

function drawTable(rows: string[][]): string {
  const widths = rows[0]!.map((_, column) => rows.reduce((most, row) => Math.max(most, widthOf(row[column]!)), 0));
  const rule = (left: string, middle: string, right: string) =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const [head, ...body] = rows.map(
    (row) => `│ ${row.map((text, i) => text + ' '.repeat(widths[i]! - widthOf(text))).join(' │ ')} │`,
  );
  return [rule('┌', '┬', '┐'), head, rule('├', '┼', '┤'), ...body, rule('└', '┴', '┘')].join('\n');
}

/** A `console` that formats as Node's does. */
export function createConsole(stdout: (text: string) => void, stderr: (text: string) => void) {
  const counts = new Map<string, number>();
  const times = new Map<string, number>();
  let indent = '';
  const printer =
    (write: typeof stdout) =>
    (...args: unknown[]) =>
      write(`${indent}${format(...args).replaceAll('\n', `\n${indent}`)}\n`);
  const log = printer(stdout);
  const error = printer(stderr);

  function group(...label: unknown[]): void {
    if (label.length > 0) log(...label);
    indent += '  ';
  }

  function timeLog(label = 'default', ...rest: unknown[]): void {
    if (!times.has(label)) return error(`Warning: No such label '${label}'`);
    const ms = performance.now() - times.get(label)!;
    log('%s: %s', label, ms < 1000 ? `${Number(ms.toFixed(3))}ms` : `${(ms / 1000).toFixed(3)}s`, ...rest);
  }

  return {
    log,
    info: log,
    debug: log,
    error,
    warn: error,
    group,
    groupCollapsed: group,
    groupEnd: () => void (indent = indent.slice(2)),
    dir: (value: unknown, options?: object) => log(inspect(value, { customInspect: false, ...options })),
    table: (data: unknown, only?: string[]) => log(isObject(data) ? drawTable(tableRows(data, only)) : data),
    trace: (...args: unknown[]) =>
      error(Object.assign(new Error(format(...args)), { name: 'Trace' }).stack?.replace(/^Error/, 'Trace')),
    assert(holds: unknown, ...args: unknown[]) {
      if (!holds) error(args.length > 0 ? `Assertion failed: ${format(...args)}` : 'Assertion failed');
    },
    count(label = 'default') {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log(`${label}: ${counts.get(label)}`);
    },
    countReset: (label = 'default') => void counts.delete(label),
    time: (label = 'default') => void times.set(label, performance.now()),
    timeLog,
    timeEnd(label = 'default') {
      timeLog(label);
      times.delete(label);
    },
    // Node clears only a terminal.
    clear() {},
  };
}
