/** `diff`, in GNU's normal and unified formats. just-bash's has neither, and cannot compare directories. */
import { diffArrays } from 'diff';
import { isBinary } from '../../../fs/bytes.js';
import { basename } from '../../../fs/path.js';
import { result, toLatin1, toText } from './bytes.js';
import { command, parseOptions } from './command.js';

const OPTIONS = [
  'u unified, U=, q brief, r recursive, N new-file, s report-identical-files, a text, label=',
  'i ignore-case, w ignore-all-space, b ignore-space-change, strip-trailing-cr, color',
];

/** Lines `from` to `to` of the first file, the last excluded, became `start` to `end` of the second. */
type Edit = Record<'from' | 'to' | 'start' | 'end', number>;

function editsOf(a: string[], b: string[]): Edit[] {
  const edits: Edit[] = [];
  let [from, start] = [0, 0];
  for (const { added, removed, count } of diffArrays(a, b)) {
    const isChange = added || removed;
    if (isChange && (edits.at(-1)?.to !== from || edits.at(-1)?.end !== start))
      edits.push({ from, to: from, start, end: start });
    if (!added) from += count;
    if (!removed) start += count;
    if (isChange) Object.assign(edits.at(-1)!, { to: from, end: start });
  }
  return edits;
}

const marked = (mark: string, rows: string[]) =>
  rows.map((row) => mark + row + (row.endsWith('\n') ? '' : '\n\\ No newline at end of file\n')).join('');

function normal(a: string[], b: string[], { from, to, start, end }: Edit): string {
  const range = (first: number, last: number) => (last - first > 1 ? `${first + 1},${last}` : last);
  const kind = from === to ? 'a' : start === end ? 'd' : 'c';
  const body = marked('< ', a.slice(from, to)) + (kind === 'c' ? '---\n' : '') + marked('> ', b.slice(start, end));
  return `${range(from, to)}${kind}${range(start, end)}\n${body}`;
}

function unified(a: string[], b: string[], edits: Edit[], around: number): string {
  const hunks: Edit[][] = [];
  for (const [at, edit] of edits.entries()) {
    if (at && edit.from - edits[at - 1]!.to <= 2 * around) hunks.at(-1)!.push(edit);
    else hunks.push([edit]);
  }
  const range = (first: number, count: number) => (count === 1 ? first + 1 : `${first + Number(count > 0)},${count}`);
  const print = (hunk: Edit[]) => {
    const [first, last] = [hunk[0]!, hunk.at(-1)!];
    const [lead, tail] = [Math.min(around, first.from), Math.min(around, a.length - last.to)];
    const body = hunk.map(({ from, to, start, end }, at) => {
      const kept = marked(' ', a.slice(to, hunk[at + 1]?.from ?? to + tail));
      return marked('-', a.slice(from, to)) + marked('+', b.slice(start, end)) + kept;
    });
    const old = range(first.from - lead, last.to - first.from + lead + tail);
    const now = range(first.start - lead, last.end - first.start + lead + tail);
    return `@@ -${old} +${now} @@\n${marked(' ', a.slice(first.from - lead, first.from))}${body.join('')}`;
  };
  return hunks.map(print).join('');
}

/** Compares two files or directories, in the normal or the unified format. It exits with 1 if they differ. */
export const diff = command(
  'diff',
  async (args, { fs, at, read }) => {
    const { operands, has, get, all } = parseOptions(args, ...OPTIONS);
    if (operands.length !== 2) throw new Error('give two files or two directories');
    const find = (path: string) => fs.stat(at(path)).catch(() => undefined);
    const join = (folder: string, name: string) => folder.replace(/\/*$/, '/') + name;
    let [code, text] = [0, ''];
    const differs = (said: string) => void ([code, text] = [1, text + said]);

    function keyOf(row: string): string {
      if (has('strip-trailing-cr')) row = row.replace(/\r\n$/, '\n');
      if (has('w') || has('b')) row = row.trimEnd().replace(/\s+/g, has('w') ? '' : ' ');
      return has('i') ? row.toLowerCase() : row;
    }

    async function compareFiles(paths: string[], heading: string): Promise<void> {
      const isAbsent = async (path: string) => has('N') && path !== '-' && !(await find(path));
      const contents = await Promise.all(
        paths.map(async (path) => ((await isAbsent(path)) ? new Uint8Array() : read(path))),
      );
      const both = paths.join(' and ');
      if (toLatin1(contents[0]!) === toLatin1(contents[1]!))
        return void (text += has('s') ? `Files ${both} are identical\n` : '');
      if (contents.some(isBinary) && !has('a'))
        return differs(`${has('q') ? 'Files' : 'Binary files'} ${both} differ\n`);
      const [a, b] = contents.map((data) => [...(toText(data).match(/[^\n]*\n|[^\n]+/g) ?? [])]) as [
        string[],
        string[],
      ];
      const edits = editsOf(a.map(keyOf), b.map(keyOf));
      if (!edits.length) return;
      if (has('q')) return differs(`Files ${both} differ\n`);
      if (!has('u') && !has('U')) return differs(heading + edits.map((edit) => normal(a, b, edit)).join(''));
      const [old, now] = paths.map((path, side) => all('label')[side] ?? path);
      differs(`${heading}--- ${old}\n+++ ${now}\n${unified(a, b, edits, Number(get('U') ?? 3))}`);
    }

    async function compareFolders(folders: string[]): Promise<void> {
      const names = await Promise.all(folders.map(async (path) => ((await find(path)) ? fs.readdir(at(path)) : [])));
      for (const name of [...new Set(names.flat())].sort()) {
        const paths = folders.map((folder) => join(folder, name));
        const found = await Promise.all(paths.map(find));
        const flags = args.filter((arg) => arg.startsWith('-'));
        if (!found.every(Boolean) && !has('N')) differs(`Only in ${folders[found[0] ? 0 : 1]}: ${name}\n`);
        else if (!found.some((info) => info?.isDirectory))
          await compareFiles(paths, `${['diff', ...flags, ...paths].join(' ')}\n`);
        else if (found.some((info) => info?.isFile)) differs(`Only one of ${paths.join(' and ')} is a directory\n`);
        else if (has('r')) await compareFolders(paths);
        else text += `Common subdirectories: ${paths.join(' and ')}\n`;
      }
    }

    const isFolder = await Promise.all(operands.map(async (path) => (await find(path))?.isDirectory));
    if (isFolder.every(Boolean)) await compareFolders(operands);
    else
      await compareFiles(
        operands.map((path, side) => (isFolder[side] ? join(path, basename(operands[1 - side]!)) : path)),
        '',
      );
    return result(code, text);
  },
  2,
);
