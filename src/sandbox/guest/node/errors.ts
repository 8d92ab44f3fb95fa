import { inspect } from 'node-inspect-extracted';

/** An error with one of Node's codes. */
export function coded(code: string, message: string, Kind: ErrorConstructor = Error): Error {
  return Object.assign(new Kind(message), { code });
}

/** Node's `ERR_INVALID_ARG_TYPE`. `expected` follows the words "must be". */
export function wrongType(name: string, expected: string, value: unknown): Error {
  const received =
    value == null
      ? String(value)
      : typeof value === 'object'
        ? `an instance of ${value.constructor?.name}`
        : `type ${typeof value} (${inspect(value)})`;
  return coded('ERR_INVALID_ARG_TYPE', `The "${name}" argument must be ${expected}. Received ${received}`, TypeError);
}

/** Node's `AbortError`, with the signal's reason as its cause. */
export function abortError(signal: AbortSignal): Error {
  const error = new Error('The operation was aborted', { cause: signal.reason });
  return Object.assign(error, { name: 'AbortError', code: 'ABORT_ERR' });
}

/** A syntax error whose stack shows the line and points at the column, as Node's does. Lines count from 1. */
export function syntaxError(message: string, file: string, source: string, line: number, column: number): Error {
  const error = new SyntaxError(message);
  const text = source.split('\n', line).at(-1)!.trimEnd();
  const from = Math.max(0, column - 120);
  error.stack = `${file}:${line}\n${text.slice(from, column + 120)}\n${' '.repeat(column - from)}^\n\nSyntaxError: ${message}\n    at ${file}:${line}:${column + 1}`;
  return error;
}

const RUNTIME_FRAME = /\b(blob|data):|assets\/guest-/;
/** Without any frame, `inspect` would put an error in brackets. */
const NO_FRAME = '\n    at <runtime>';

/** Leaves the runtime's own frames out of V8's stack traces. */
export function tidyStacks(): void {
  Error.stackTraceLimit = 30;
  Error.prepareStackTrace = (error, frames) => {
    const shown = (frames as unknown[]).map(String).filter((frame) => !RUNTIME_FRAME.test(frame));
    const lines = shown
      .slice(0, 10)
      .map((frame) => `\n    at ${frame.replace(/^(async )?(?:\w+\.)?eval \((.*)\)$/, '$1$2')}`);
    return Error.prototype.toString.call(error) + (lines.join('') || NO_FRAME);
  };
}

/** How a thrown value is printed. */
export function describeThrown(thrown: unknown): string {
  if (!(thrown instanceof Error)) return `Uncaught ${inspect(thrown)}`;
  // Firefox's stacks have frames only, in a form of their own.
  if (/^[^\n ]*@/.test(thrown.stack ?? '')) {
    const frames = thrown.stack!.split('\n').filter((frame) => frame && !RUNTIME_FRAME.test(frame));
    const lines = frames.map((frame) => `\n    at ${frame.replace(/^@/, '').replace(/^(.+?)@(.*)/, '$1 ($2)')}`);
    thrown.stack = String(thrown) + (lines.join('') || NO_FRAME);
  }
  return inspect(thrown);
}
