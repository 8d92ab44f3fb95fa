/** just-bash's own commands, taught the options that people commonly give them. */
import type { ExecResult } from 'just-bash/browser';
import { basename } from '../../../fs/path.js';
import { concat } from '../../view.js';
import { fromText, result, toLatin1, toText } from './bytes.js';
import { command, complaint, forEach, lines, parseOptions, rowsOf, type Context } from './command.js';
import { fromPosix } from './patterns.js';
import { current } from './streams.js';

type Original = (args: string[]) => Promise<ExecResult>;

const adapt = (name: string, run: (args: string[], original: Original, context: Context) => Promise<ExecResult>) =>
  command(name, (args, context) => run(args, context.origCommand!, context));

const uniq = command('uniq', async (args, { fs, at, read }) => {
  const known = 'c count, d repeated, D, u unique, i ignore-case, f skip-fields#, s skip-chars#, w check-chars#';
  const { operands, has, get } = parseOptions(args, known);
  const [input = '-', output] = operands;
  const skipped = new RegExp(`^([ \\t]*[^ \\t]*){${get('f') ?? 0}}.{0,${get('s') ?? 0}}`, 'su');
  const groups: { key: string; rows: string[] }[] = [];
  for (const row of rowsOf(await read(input))) {
    const part = row.replace(skipped, '').slice(0, Number(get('w') ?? Infinity));
    const key = has('i') ? part.toLowerCase() : part;
    if (groups.at(-1)?.key === key) groups.at(-1)!.rows.push(row);
    else groups.push({ key, rows: [row] });
  }
  const kept = groups
    .filter(({ rows }) => (rows.length > 1 ? !has('u') : !has('d') && !has('D')))
    .flatMap(({ rows }) => (has('D') ? rows : (has('c') ? `${String(rows.length).padStart(7)} ` : '') + rows[0]));
  if (output) await fs.writeFile(at(output), fromText(lines(kept)));
  return result(0, output ? '' : lines(kept));
});

const tac = command('tac', async (args, { read }) => {
  const { operands } = parseOptions(args);
  const files = await Promise.all((operands.length ? operands : ['-']).map(read));
  return result(
    0,
    files
      .flatMap((data) =>
        toText(data)
          .split(/(?<=\n)/)
          .reverse(),
      )
      .join(''),
  );
});

const paste = adapt('paste', (args, original) => {
  const { operands, has, get } = parseOptions(args, 's serial', 'd delimiters=');
  const delimiters = (get('d') ?? '\t').replaceAll('\\n', '\n').replaceAll('\\t', '\t').replace(/^\\0$/, '');
  return original([...(has('s') ? ['-s'] : []), '-d', delimiters, ...(operands.length ? operands : ['-'])]);
});

const mkdir = adapt('mkdir', (args, original) => {
  const { operands, has } = parseOptions(args, 'p parents', 'v verbose', 'm mode=');
  return original([...['p', 'v'].filter(has).map((letter) => `-${letter}`), '--', ...operands]);
});

const cat = adapt('cat', async (args, original, { read }) => {
  const isPlain = args.length && !args.some((arg) => arg.startsWith('-'));
  const contents = isPlain && (await Promise.all(args.map(read)).catch(() => undefined));
  return contents ? result(0, concat(contents)) : original(args);
});

/** Where the first `count` lines or bytes end or, counted from the end, where the last begin. */
function boundary(data: Uint8Array, count: number, isBytes: boolean, fromEnd: boolean): number {
  if (isBytes) return fromEnd ? Math.max(0, data.length - count) : count;
  let at = fromEnd ? data.length : 0;
  if (fromEnd) for (; count > 0 && at; count--) at = at > 1 ? data.lastIndexOf(10, at - 2) + 1 : 0;
  else for (; count > 0 && at < data.length; count--) at = data.indexOf(10, at) + 1 || data.length;
  return at;
}

/** `head` and `tail`, which look at no more of a large file than they print. */
const end = (name: 'head' | 'tail') =>
  command(name, async (args, { read }) => {
    const given = args.map((arg, at) => (/^-[nc]$/.test(args[at - 1] ?? '') ? arg : arg.replace(/^-(\d+)$/, '-n$1')));
    const { operands, has, get } = parseOptions(given, 'n lines=, c bytes=, q quiet silent, v verbose');
    const [, sign, digits, unit = ' '] = /^([+-]?)(\d+)([KMG])?$/i.exec(get('c') ?? get('n') ?? '10') ?? [];
    if (!digits) throw new Error(`invalid number: '${get('c') ?? get('n')}'`);
    const fromEnd = name === 'head' ? sign === '-' : sign !== '+';
    const count = Math.max(
      0,
      Number(digits) * 1024 ** ' KMG'.indexOf(unit.toUpperCase()) - Number(name === 'tail' && !fromEnd),
    );
    const parts: Uint8Array[] = [];
    let errors = '';
    for (const file of operands.length ? operands : ['-']) {
      const data = await read(file).catch((error) => void (errors += complaint(name, error, file)));
      if (!data) continue;
      if (has('v') || (operands.length > 1 && !has('q')))
        parts.push(fromText(`${parts.length ? '\n' : ''}==> ${file} <==\n`));
      const at = boundary(data, count, has('c'), fromEnd);
      if (name === 'head' && file === '-' && current.rest) current.rest(toLatin1(data.subarray(at)));
      parts.push(name === 'head' ? data.subarray(0, at) : data.subarray(at));
    }
    return result(Number(!!errors), concat(parts), errors);
  });

const wc = command('wc', async (args, { read }) => {
  const { operands, has } = parseOptions(args, 'l lines', 'w words', 'm chars', 'c bytes', 'L max-line-length');
  const tally = (text: string, pattern: RegExp) => {
    let count = 0;
    while (pattern.test(text)) count++;
    return count;
  };
  const counters = {
    l(data: Uint8Array) {
      let count = 0;
      for (let at = 0; (at = data.indexOf(10, at) + 1);) count++;
      return count;
    },
    w: (data: Uint8Array) => tally(toText(data), /\S+/g),
    m: (data: Uint8Array) => data.reduce((count, byte) => count + Number(byte >> 6 !== 2), 0),
    c: (data: Uint8Array) => data.length,
    L: (data: Uint8Array) =>
      toText(data)
        .split('\n')
        .reduce((most, { length }) => Math.max(most, length), 0),
  };
  const asked = (Object.keys(counters) as (keyof typeof counters)[]).filter(has);
  const shown = asked.length ? asked : (['l', 'w', 'c'] as const);
  const rows: [counts: number[], name?: string][] = [];
  let [bytes, errors] = [0, ''];
  for (const name of operands.length ? operands : [undefined]) {
    const data = await read(name ?? '-').catch((error) => void (errors += complaint('wc', error, name)));
    if (data) rows.push([shown.map((letter) => counters[letter](data)), name]);
    bytes += data?.length ?? 0;
  }
  const total = (letter: string, at: number) =>
    rows.reduce((sum, [counts]) => (letter === 'L' ? Math.max(sum, counts[at]!) : sum + counts[at]!), 0);
  if (operands.length > 1) rows.push([shown.map(total), 'total']);
  const width = shown.length + rows.length === 2 ? 0 : operands.length ? String(bytes).length : 7;
  const text = rows.map(([counts, name]) =>
    [...counts.map((count) => String(count).padStart(width)), ...(name ? [name] : [])].join(' '),
  );
  return result(Number(!!errors), lines(text), errors);
});

const rg = adapt('rg', (args, original) => original(['--case-sensitive', '--no-line-number', ...args]));

const sleep = adapt('sleep', (args, original) => original(args.map((arg) => arg.replace(/^\./, '0.'))));

/** just-bash reads the pattern of `expr text : pattern` as an extended one. */
const expr = adapt('expr', async (args, original) => {
  const [text, pattern] = args[1] === ':' ? [args[0], args[2]] : args[0] === 'match' ? args.slice(1) : [];
  if (args.length !== 3 || pattern === undefined) return original(args);
  const [whole = '', group = ''] = new RegExp(fromPosix(pattern, 'basic'), 'suy').exec(text!) ?? [];
  const value = pattern.includes('\\(') ? group : String(Array.from(whole).length);
  return result(Number(/^0?$/.test(value)), `${value}\n`);
});

const base64 = adapt('base64', async (args, original, { read }) => {
  const { operands, has } = parseOptions(args, 'd decode, w wrap#');
  const isBad = has('d') && /[^A-Za-z\d+/=\r\n]/.test(toLatin1(await read(operands[0] ?? '-')));
  return isBad ? result(1, '', 'base64: invalid input\n') : original(args);
});

/** just-bash calls any text ASCII. */
const file = adapt('file', async (args, original, { read }) => {
  const { operands, has } = parseOptions(args, 'b brief, i mime, mime-type, L dereference');
  const flags = [...(has('b') ? ['-b'] : []), ...(has('i') || has('mime-type') ? ['-i'] : [])];
  return forEach('file', operands, async (path) => {
    const { stdout } = await original([...flags, path]);
    const text = stdout.includes('ASCII text') ? toText(await read(path)) : '';
    const kind = !text.isWellFormed() ? 'ISO-8859' : /\P{ASCII}/u.test(text) ? 'Unicode text, UTF-8' : 'ASCII';
    return stdout.replace('ASCII text', `${kind} text`);
  });
});

const iconv = command('iconv', async (args, { read }) => {
  const { operands, get } = parseOptions(args, 'f from-code=', 't to-code=', 'c');
  if (!/^utf-?8$/i.test(get('t') ?? 'utf-8')) throw new Error('only conversion to UTF-8 is supported here');
  const data = concat(await Promise.all((operands.length ? operands : ['-']).map(read)));
  const from = get('f') ?? 'utf-8';
  const isBigEndian = /^utf-16$/i.test(from) && data[0] === 0xfe;
  return result(0, new TextDecoder(isBigEndian ? 'utf-16be' : from, { fatal: true }).decode(data));
});

/** Options of curl's as just-bash's has them. Most change nothing in a browser. */
const CURL: Record<string, string[]> = {
  ...Object.fromEntries(
    ['--compressed', '--progress-bar', '--no-progress-meter', '--globoff', '--url', '-#', '-g', '-N'].map((name) => [
      name,
      [],
    ]),
  ),
  '--fail-with-body': ['-f'],
  '--json': ['-H', 'Content-Type: application/json', '-H', 'Accept: application/json', '--data-binary'],
};

const curl = adapt('curl', (args, original) => {
  const isRetry = (arg = '') => /^--retry(-delay|-max-time)?$/.test(arg);
  const kept = args.filter((arg, at) => !isRetry(arg) && !isRetry(args[at - 1]));
  return original(kept.flatMap((arg) => (Object.hasOwn(CURL, arg) ? CURL[arg]! : arg)));
});

const wget = command('wget', async (args, { exec, cwd }) => {
  const { operands, get, all } = parseOptions(
    args,
    'O output-document=',
    'P directory-prefix=',
    'header=',
    'q quiet',
    'c',
  );
  const [url] = operands;
  if (operands.length !== 1) throw new Error('give one URL');
  const target = get('O') ?? `${get('P') ?? '.'}/${basename(new URL(url!).pathname) || 'index.html'}`;
  const headers = all('header').flatMap((header) => ['-H', header]);
  return exec!('curl', { cwd, args: ['-fsSL', ...headers, ...(target === '-' ? [] : ['-o', target]), url!] });
});

/** Commands that wrap or replace just-bash's own, where those differ from what scripts expect. */
export const ADAPTED = [
  mkdir,
  uniq,
  tac,
  paste,
  cat,
  end('head'),
  end('tail'),
  wc,
  rg,
  sleep,
  expr,
  base64,
  file,
  iconv,
  curl,
  wget,
];
