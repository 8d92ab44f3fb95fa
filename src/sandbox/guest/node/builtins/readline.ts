import { EventEmitter } from 'events';
import { StringDecoder } from 'string_decoder';
import { coded } from '../errors.js';

interface Options {
  input: NodeJS.ReadableStream;
  output?: NodeJS.WritableStream;
  prompt?: string;
}

/** `readline.Interface`, for input that is not a terminal. */
class Interface extends EventEmitter {
  readonly input;
  readonly output;
  readonly terminal = false;
  closed = false;
  #prompt: string;
  #answer: ((line: string) => void) | undefined;

  constructor({ input, output, prompt = '> ' }: Options) {
    super();
    this.input = input;
    this.output = output;
    this.#prompt = prompt;
    const decoder = new StringDecoder('utf8');
    let rest = '';
    let afterReturn = false;
    const onData = (chunk: string | Buffer) => {
      const text = typeof chunk === 'string' ? chunk : decoder.write(chunk);
      const lines = (afterReturn ? text.replace(/^\n/, '') : text).split(/\r\n|\n|\r/);
      afterReturn = text.endsWith('\r');
      lines[0] = rest + lines[0]!;
      rest = lines.pop()!;
      for (const line of lines) this.#take(line);
    };
    const onEnd = () => {
      if (rest) this.emit('line', rest);
      this.close();
    };
    const onError = (error: Error) => this.emit('error', error);
    input.on('data', onData).on('end', onEnd).on('error', onError).resume();
    this.once('close', () => input.off('data', onData).off('end', onEnd).off('error', onError));
  }

  #take(line: string): void {
    const answer = this.#answer;
    this.#answer = undefined;
    if (answer) answer(line);
    else this.emit('line', line);
  }

  question(query: string, ...rest: unknown[]): unknown {
    if (this.closed) throw coded('ERR_USE_AFTER_CLOSE', 'readline was closed');
    this.output?.write(query);
    this.#answer ??= rest.at(-1) as (line: string) => void;
    return void this.resume();
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  getPrompt(): string {
    return this.#prompt;
  }

  prompt(): void {
    this.output?.write(this.#prompt);
  }

  pause(): this {
    this.input.pause();
    return this;
  }

  resume(): this {
    this.input.resume();
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit('close');
  }

  [Symbol.asyncIterator](): AsyncGenerator<string> {
    const lines: string[] = [];
    let failure: Error | undefined;
    let wake = () => {};
    this.on('line', (line: string) => (lines.push(line), wake()));
    this.on('error', (error: Error) => ((failure = error), wake()));
    this.on('close', () => wake());
    return async function* (this: Interface) {
      while (lines.length > 0 || !this.closed) {
        if (lines.length > 0) yield* lines.splice(0);
        else if (failure) throw failure;
        else await new Promise<void>((resolve) => (wake = resolve));
      }
    }.call(this);
  }
}

class PromiseInterface extends Interface {
  override question(query: string): Promise<string> {
    return new Promise((resolve) => super.question(query, resolve));
  }
}

type Source = Options | NodeJS.ReadableStream;
const optionsOf = (source: Source, output?: NodeJS.WritableStream) =>
  'input' in source ? source : { input: source, output };

/** Takes a stream or an object of options, as Node's does. */
export const createInterface = (source: Source, output?: NodeJS.WritableStream) =>
  new Interface(optionsOf(source, output));

/** `node:readline`, with its `promises`. Moving the cursor only writes the escape code. */
export const readline = {
  Interface,
  createInterface,
  clearLine: (stream: NodeJS.WritableStream, side: number) => stream.write(`\x1b[${side < 0 ? 1 : side > 0 ? 0 : 2}K`),
  cursorTo: (stream: NodeJS.WritableStream, x: number, y?: number) =>
    stream.write(typeof y === 'number' ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`),
  promises: {
    Interface: PromiseInterface,
    createInterface: (source: Source, output?: NodeJS.WritableStream) =>
      new PromiseInterface(optionsOf(source, output)),
  },
};
