/** GNU's `sed`. just-bash's mistakes common ranges, escapes and `c`, and with `-i` that would damage the file. */
import { fromText, result, toScript, toText } from './bytes.js';
import { command, complaint, parseOptions, type Context } from './command.js';
import { parseScript, visible, type Address, type Step } from './sed-script.js';

const OPTIONS =
  'e expression=, f file=, n quiet silent, E r regexp-extended, s separate, z null-data, u unbuffered, posix, in-place=';

interface Line {
  text: string;
  /** Empty if the file ends without one. */
  end: string;
  file: string;
}

/** Lines, of which only the last may lack its end. */
class Output {
  text = '';
  #owed = '';

  add(text: string, end: string, usual: string): void {
    this.text += this.#owed + text + end;
    this.#owed = end ? '' : usual;
  }
}

/** Fills in a replacement. `\U` and `\L` last until `\E`, and `\u` and `\l` change one character. */
function expand(template: string, groups: (string | undefined)[]): string {
  const cased = (text: string, how: string) =>
    /u/i.test(how) ? text.toUpperCase() : /l/i.test(how) ? text.toLowerCase() : text;
  let [all, next] = ['', ''];
  return template.replace(
    /\\([ULEul])|\\(\d)|\\(.)|&|[^\\&]+/gsu,
    (piece, how?: string, group?: string, char?: string) => {
      if (how) return (/[ul]/.test(how) ? (next = how) : (all = how), '');
      const text = cased(group || piece === '&' ? (groups[Number(group ?? 0)] ?? '') : (char ?? piece), all);
      if (!next || !text) return text;
      const changed = text.replace(/^./su, (first) => cased(first, next));
      next = '';
      return changed;
    },
  );
}

/** The changed text, if anything matched. */
function substitute(space: string, pattern: RegExp, { text, flags }: Step): string | undefined {
  const first = Number(/\d+/.exec(flags!)?.[0] ?? 1);
  let [changed, end, previous, count] = ['', 0, -1, 0];
  for (const found of space.matchAll(pattern)) {
    if (!found[0] && found.index === previous) continue;
    previous = found.index + found[0].length;
    if (++count < first) continue;
    changed += space.slice(end, found.index) + expand(text, found);
    end = previous;
    if (!flags!.includes('g')) break;
  }
  return count >= first ? changed + space.slice(end) : undefined;
}

/** Makes what runs the steps over lines. The hold space and the files of `w` last from one run to the next. */
function editor(steps: Step[], isQuiet: boolean, separator: string, inserts: Map<string, string>) {
  const written = new Map(steps.flatMap(({ file }) => (file ? [[file, new Output()] as const] : [])));
  let hold = '';
  let last = /(?!)/g;
  const recall = (pattern?: RegExp | null) => (last = pattern ?? last);

  function edit(lines: Line[]): { text: string; code?: number } {
    const output = new Output();
    /** The ranges that are open, with the line on which each began. */
    const open = new Map(
      steps.flatMap((step) => (step.from?.kind === 'line' && !step.from.line && !step.from.step ? [[step, 0]] : [])),
    );
    let [number, space, appended, hasChanged] = [0, '', '', false];
    let code: number | undefined;
    const print = (text = space, to = output) => to.add(text, lines[number - 1]!.end, separator);
    const say = (text: string) => output.add(text, '\n', '');

    function advance(): string {
      if (appended) say(appended.replace(/\n$/, ''));
      [appended, hasChanged] = ['', false];
      return lines[number++]?.text ?? '';
    }

    function matches(address: Address): boolean {
      if (address.kind === 'pattern') return space.search(recall(address.pattern)) >= 0;
      if (address.kind !== 'line') return number === lines.length;
      return address.step
        ? number >= address.line && (number - address.line) % address.step === 0
        : number === address.line;
    }

    function selects(step: Step): boolean {
      const { from, to } = step;
      if (!from || !to) return !from || matches(from);
      const start = open.get(step);
      if (start !== undefined && to.kind === 'line' && number > to.line) return (open.delete(step), selects(step));
      if (start === undefined && !matches(from)) return false;
      let isOver: boolean;
      if ('count' in to) isOver = to.kind === '+' ? number >= (start ?? number) + to.count : !(number % to.count);
      else if (to.kind === 'line') isOver = number >= to.line;
      else isOver = (start !== undefined || to.kind === '$') && matches(to);
      if (isOver) open.delete(step);
      else open.set(step, start ?? number);
      return true;
    }

    /** Runs the steps on the pattern space, and says whether that is to be printed. */
    function cycle(): boolean {
      for (let at = 0; at < steps.length; at++) {
        const step = steps[at]!;
        const { name, text, file } = step;
        if (selects(step) === step.isNegated) {
          if (name === '{') at = step.target!;
          continue;
        }
        const cut = /[DP]/.test(name) ? space.indexOf(separator) : -1;
        if (name === 's') {
          const changed = substitute(space, recall(step.pattern), step);
          if (changed === undefined) continue;
          [space, hasChanged] = [changed, true];
          if (step.flags!.includes('p')) print();
        } else if (name === 'p' || name === 'P') {
          if (cut < 0) print();
          else output.add(space.slice(0, cut), separator, '');
        } else if (name === 'd' || name === 'D') {
          if (cut < 0) return false;
          [space, at] = [space.slice(cut + 1), -1];
        } else if (name === 'n' || name === 'N') {
          if (number === lines.length) return true;
          if (name === 'n' && !isQuiet) print();
          space = (name === 'N' ? space + separator : '') + advance();
        } else if (name === 'b' || name === 't' || name === 'T') {
          if (name === 'b' || hasChanged === (name === 't')) at = step.target!;
          if (name !== 'b') hasChanged = false;
        } else if (name === 'c') {
          if (step.isNegated || !open.has(step)) say(text);
          return false;
        } else if (name === 'q' || name === 'Q') return ((code = Number(text)), name === 'q');
        else if (name === 'a') appended += `${text}\n`;
        else if (name === 'r') appended += inserts.get(text);
        else if (name === 'i') say(text);
        else if (name === '=') say(String(number));
        else if (name === 'l') say(`${visible(fromText(space))}$`);
        else if (name === 'F') say(lines[number - 1]!.file);
        else if (name === 'y') space = Array.from(space, (char) => step.mapping!.get(char) ?? char).join('');
        else if (name === 'g' || name === 'G') space = (name === 'G' ? space + separator : '') + hold;
        else if (name === 'h' || name === 'H') hold = (name === 'H' ? hold + separator : '') + space;
        else if (name === 'x') [space, hold] = [hold, space];
        else if (name === 'z') space = '';
        if (file) print(space, written.get(file));
      }
      return true;
    }

    while (((space = advance()), number <= lines.length && code === undefined)) if (cycle() && !isQuiet) print();
    return { text: output.text, code };
  }

  return { edit, written };
}

/** Rewrites `-i`, whose suffix is optional, as `--in-place=`. Skills written on macOS give an empty one apart. */
function withSuffix(args: string[]): string[] {
  return args.flatMap((arg, at) => {
    const [isFound, letters, suffix = ''] = /^(?:-([nErszu]*)i(.*)|--in-place)$/s.exec(arg) ?? [];
    if (arg === '' && args[at - 1] === '-i') return [];
    return isFound ? [...(letters ? [`-${letters}`] : []), `--in-place=${suffix}`] : arg;
  });
}

async function run(args: string[], { fs, at, read }: Context) {
  const { operands, has, get, all } = parseOptions(withSuffix(args), OPTIONS);
  const scripts = [...all('e'), ...(await Promise.all(all('f').map(read))).map(toScript)];
  if (!scripts.length && !operands.length) throw new Error('give a script');
  const steps = parseScript(scripts.length ? scripts.join('\n') : operands.shift()!, has('E'));
  const suffix = get('in-place');
  if (suffix !== undefined && !operands.length) throw new Error('no input files');
  const separator = has('z') ? '\0' : '\n';
  const inserts = new Map<string, string>();
  for (const { name, text } of steps) if (name === 'r') inserts.set(text, await read(text).then(toText, () => ''));
  const { edit, written } = editor(steps, has('n'), separator, inserts);
  let [printed, errors] = ['', ''];

  async function linesOf(file: string): Promise<Line[]> {
    const data = await read(file).catch((error) => void (errors += complaint('sed', error, `can't read ${file}`)));
    const rows = data ? toText(data).split(separator) : [''];
    const rest = rows.pop();
    return [...rows.map((text) => ({ text, end: separator, file })), ...(rest ? [{ text: rest, end: '', file }] : [])];
  }

  const files = operands.length ? operands : ['-'];
  let code: number | undefined;
  for (const group of has('s') || suffix !== undefined ? files.map((file) => [file]) : [files]) {
    const lines = (await Promise.all(group.map(linesOf))).flat();
    const edited = edit(lines);
    if (suffix === undefined) printed += edited.text;
    else if (lines.length) {
      if (suffix) await fs.cp(at(group[0]!), at(group[0]! + suffix));
      await fs.writeFile(at(group[0]!), fromText(edited.text));
    }
    if ((code = edited.code) !== undefined) break;
  }
  for (const [file, { text }] of written) await fs.writeFile(at(file), fromText(text));
  return result(code || (errors ? 2 : 0), printed, errors);
}

/** Takes the place of just-bash's `sed`, and follows GNU's. A last line with no end keeps none. */
export const sed = command('sed', run);
