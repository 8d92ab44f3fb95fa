import { result } from './bytes.js';
import { command, complaint, lines, parseOptions } from './command.js';
import { internals } from './internals.js';

/** `du`. There are no blocks, so it adds up the lengths of files. */
export const du = command('du', async (args, { fs, at }) => {
  const known = 'a all, s summarize, c total, d max-depth#, h human-readable, b bytes, k, m, apparent-size';
  const { operands, has, get } = parseOptions(args, known);
  const deepest = has('s') ? 0 : Number(get('d') ?? Infinity);
  const unit = has('b') ? 1 : has('m') ? 2 ** 20 : 2 ** 10;
  const rows: string[] = [];
  const show = (bytes: number, name: string) =>
    rows.push(`${has('h') ? internals.humanSize(bytes) : Math.ceil(bytes / unit)}\t${name}`);

  async function measure(path: string, depth: number): Promise<number> {
    const { isFile, size } = await fs.stat(at(path));
    let bytes = isFile ? size : 0;
    for (const name of isFile ? [] : await fs.readdir(at(path)))
      bytes += await measure(path.replace(/\/?$/, '/') + name, depth + 1);
    if (depth <= deepest && (!isFile || !depth || has('a'))) show(bytes, path);
    return bytes;
  }

  let [total, errors] = [0, ''];
  for (const path of operands.length ? operands : ['.'])
    total += await measure(path, 0).catch((error) => ((errors += complaint('du', error, path)), 0));
  if (has('c')) show(total, 'total');
  return result(Number(!!errors), lines(rows), errors);
});
