import { fromLatin1, fromText, result, toLatin1, toText } from './bytes.js';
import { command, complaint, lines, parseOptions, rowsOf } from './command.js';

const OPTIONS = 'b bytes=, c characters=, f fields=, d delimiter=, s only-delimited, complement, output-delimiter=, n';

/** `cut`, which prints in the order of the input, whatever that of its list. */
export const cut = command('cut', async (args, { read }) => {
  const { operands, has, get } = parseOptions(args, OPTIONS);
  const list = get('f') ?? get('c') ?? get('b');
  if (!list) throw new Error('you must specify a list of bytes, characters, or fields');
  const ranges = list.split(/[, ]/).map((range) => {
    const [, from, dash, to] = /^([1-9]\d*)?(-([1-9]\d*)?)?$/.exec(range) ?? [];
    if (!from && !to) throw new Error(`invalid range '${range}': positions are numbered from 1`);
    if (Number(to) < Number(from)) throw new Error('invalid decreasing range');
    return [Number(from ?? 1), Number(dash ? (to ?? Infinity) : from)] as const;
  });
  const isKept = (_: string, at: number) =>
    ranges.some(([from, to]) => from <= at + 1 && at < to) !== has('complement');
  const delimiter = (get('d') ?? '\t') || '\0';
  if (Array.from(delimiter).length > 1) throw new Error('the delimiter must be a single character');

  function select(row: string): string | string[] {
    if (has('b')) return toText(fromLatin1(toLatin1(fromText(row)).split('').filter(isKept).join('')));
    if (has('c')) return Array.from(row).filter(isKept).join('');
    if (!row.includes(delimiter)) return has('s') ? [] : row;
    return row
      .split(delimiter)
      .filter(isKept)
      .join(get('output-delimiter') ?? delimiter);
  }

  let [output, errors] = ['', ''];
  for (const file of operands.length ? operands : ['-']) {
    const data = await read(file).catch((error) => void (errors += complaint('cut', error, file)));
    if (data) output += lines(rowsOf(data).flatMap(select));
  }
  return result(Number(!!errors), output, errors);
});
