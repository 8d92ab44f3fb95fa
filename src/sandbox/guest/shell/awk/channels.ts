import { fromText, toText } from '../bytes.js';
import type { Context } from '../command.js';
import { internals } from '../internals.js';
import { within } from '../streams.js';
import { toString, type Value } from './values.js';

/** Gives the next record. With an empty separator, a record is a paragraph. */
export type Reader = (separator: string | RegExp) => string | undefined;

const PARAGRAPH = /\n\n+|\n$/g;

function readerOf(text: string): Reader {
  let at = 0;
  return (separator) => {
    if (!separator) while (text[at] === '\n') at++;
    if (at >= text.length) return undefined;
    const start = at;
    const pattern = separator || PARAGRAPH;
    let end: number;
    if (typeof pattern === 'string') at = (end = text.indexOf(pattern, at)) + 1;
    else {
      pattern.lastIndex = at;
      const found = pattern.exec(text);
      [end, at] = [found?.[0] ? found.index : -1, pattern.lastIndex];
      pattern.lastIndex = 0;
    }
    if (end < 0) end = at = text.length;
    return text.slice(start, end);
  };
}

/** The files and commands that an awk program reads and writes. What it writes is delivered when that is closed. */
export abstract class Channels {
  stdout = '';
  stderr = '';
  readonly #context: Context;
  readonly #inputs = new Map<string, { read: Reader; code: number }>();
  readonly #outputs = new Map<string, { route: string; text: string }>();
  #stdin?: Reader;

  constructor(context: Context) {
    this.#context = context;
  }

  /** What ends a record now. */
  protected abstract separator(): string | RegExp;

  protected async open(name: string): Promise<Reader> {
    const isStdin = name === '-' || name === '/dev/stdin';
    if (isStdin) return (this.#stdin ??= readerOf(toText(await this.#context.read('-'))));
    return readerOf(toText(await this.#context.read(name)));
  }

  async #run(command: string, stdin = '') {
    const { exec, cwd, signal } = this.#context;
    await this.#save();
    const output = await within({ streams: undefined, isMerged: false }, () => exec!(command, { cwd, signal, stdin }));
    this.stderr += output.stderr;
    return { text: internals.textOfResult(output), code: output.exitCode };
  }

  /** For `getline`: a record, 0 at the end, or -1 if the file cannot be read. */
  async readFrom(name: string, isCommand: boolean): Promise<string | number> {
    if (!this.#inputs.has(name)) {
      const { text, code = 0 } = isCommand ? await this.#run(name) : (await this.#save(), {});
      const read = isCommand ? readerOf(text!) : await this.open(name).catch(() => undefined);
      if (!read) return -1;
      this.#inputs.set(name, { read, code });
    }
    return this.#inputs.get(name)!.read(this.separator()) ?? 0;
  }

  write(text: string, route = '', name = '/dev/stdout'): void {
    if (name === '/dev/stdout') this.stdout += text;
    else if (name === '/dev/stderr') this.stderr += text;
    else (this.#outputs.get(name) ?? this.#outputs.set(name, { route, text: '' }).get(name)!).text += text;
  }

  /** Writes out what is held for these files. */
  async #save(names: Iterable<string> = this.#outputs.keys()): Promise<void> {
    const { fs, at } = this.#context;
    for (const name of names) {
      const { route, text } = this.#outputs.get(name)!;
      if (route === '|' || (route === '>>' && !text)) continue;
      this.#outputs.set(name, { route: '>>', text: '' });
      await fs[route === '>' ? 'writeFile' : 'appendFile'](at(name), fromText(text));
    }
  }

  async system(command: Value, stdin?: string): Promise<number> {
    const { text, code } = await this.#run(toString(command), stdin);
    this.stdout += text;
    return code;
  }

  /** Nothing can see a file before it is closed or a command is run, and both save it. */
  fflush(): number {
    return 0;
  }

  async close(given: Value): Promise<number> {
    const name = toString(given);
    const [input, output] = [this.#inputs.get(name), this.#outputs.get(name)];
    if (output) await this.#save([name]);
    this.#inputs.delete(name);
    this.#outputs.delete(name);
    return output?.route === '|' ? this.system(name, output.text) : output ? 0 : (input?.code ?? -1);
  }

  async closeAll(): Promise<void> {
    for (const name of this.#outputs.keys()) await this.close(name);
  }
}
