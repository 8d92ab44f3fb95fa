/** `trap`, which just-bash lacks. EXIT, ERR and RETURN run. No signal is ever sent here, so a trap on one is only kept. */
import type { ExecResult } from 'just-bash/browser';
import { result } from './bytes.js';
import { extend, internals, isFunctionBody, type Interpreter, type Unwinding } from './internals.js';
import { asChild, current, isUnwinding, within } from './streams.js';

let traps = new Map<string, string>();

const nameOf = (signal: string) => (signal === '0' ? 'EXIT' : signal.toUpperCase().replace(/^SIG/, ''));

/** The builtin: it sets, clears or lists actions, and runs none. */
export function trap(args: string[]): ExecResult {
  const [action, ...signals] = args[0] === '--' ? args.slice(1) : args;
  if (action === undefined || action === '-p') {
    const shown = [...traps].filter(([name]) => !signals.length || signals.map(nameOf).includes(name));
    return result(0, shown.map(([name, code]) => `trap -- '${code.replaceAll("'", `'\\''`)}' ${name}\n`).join(''));
  }
  if (signals.map(nameOf).includes('DEBUG')) throw new Error('DEBUG is not supported here');
  if (!signals.length) traps.delete(nameOf(action));
  for (const signal of signals) {
    if (action === '-') traps.delete(nameOf(signal));
    else traps.set(nameOf(signal), action);
  }
  return result(0);
}

/** Runs a trap after `before`, and gives the output of both. Only an `exit` in the trap changes the exit code. */
async function fire(self: Interpreter, action: string, before: ExecResult): Promise<ExecResult & { exits?: true }> {
  const { state } = self.ctx;
  state.lastExitCode = before.exitCode;
  state.env.set('?', String(before.exitCode));
  const pending = before.stdout || before.stderr;
  const join = (after: Pick<ExecResult, 'stdout' | 'stderr'>, exitCode: number) =>
    result(exitCode, internals.textOfResult(before) + after.stdout, before.stderr + after.stderr);
  try {
    const streams = pending ? undefined : current.streams;
    const after = await within({ streams, runsScript: true }, () => self.executeScript(internals.parse(action)));
    return join(after, before.exitCode);
  } catch (error) {
    if (!(error instanceof internals.ExitError)) throw error;
    return { ...join(error, error.exitCode!), exits: true };
  }
}

/** Runs a shell or a subshell, which starts with no traps, and then its EXIT trap. */
export async function withTraps(self: Interpreter, run: () => Promise<ExecResult>): Promise<ExecResult> {
  const outer = traps;
  const own = (traps = new Map());
  try {
    const ended = await run().catch((error: Unwinding) => {
      if (!own.has('EXIT') || !isUnwinding(error)) throw error;
      return result(error.exitCode ?? 1, error.stdout, error.stderr);
    });
    return own.has('EXIT') ? await fire(self, own.get('EXIT'), ended) : ended;
  } finally {
    traps = outer;
  }
}

// The body is wrapped, not the subshell, whose variables are gone by the time that it returns.
extend('executeSubshell', (_, original, command, ...rest) => {
  const { body } = command as typeof command & { body: unknown[] };
  return original({ ...command, body: [{ subshell: body, pipelines: [] }] } as typeof command, ...rest);
});

extend('executeStatement', (self, original, statement) => {
  const { subshell } = statement as { subshell?: unknown[] };
  if (!subshell) return original(statement);
  return withTraps(self, () => within({ runsScript: true }, () => self.executeScript({ statements: subshell })));
});

// A function inherits the trap only under `set -E`, and only what `set -e` would stop at sets it off.
extend('executeStatement', async (self, original, statement) => {
  const { state } = self.ctx;
  const action = traps.get('ERR');
  const last = statement.pipelines.at(-1)?.commands.at(-1)?.type;
  if (!action || state.inCondition || !/^(Simple|Conditional|Arithmetic)Command$|^Subshell$/.test(last ?? '')) {
    return original(statement);
  }
  let isFatal = false;
  const output = await original(statement).catch((error) => {
    if (!(error instanceof internals.ErrexitError)) throw error;
    isFatal = true;
    return result(error.exitCode!, error.stdout, error.stderr);
  });
  if (!output.exitCode || (!isFatal && (state.errexitSafe || (state.callDepth && !state.options.errtrace))))
    return output;
  traps.delete('ERR');
  state.env.set('BASH_COMMAND', statement.sourceText ?? '');
  const after = await fire(self, action, output).finally(() => traps.has('ERR') || traps.set('ERR', action));
  if (isFatal || after.exits) throw new internals.ExitError(after.exitCode, after.stdout, after.stderr);
  return after;
});

extend('executeScript', (self, original, script) =>
  current.runsScript ? original(script) : asChild(() => withTraps(self, () => original(script))),
);

// A RETURN trap runs once, at the end of the function that set it, while its variables are still there.
extend('executeCommand', async (self, original, command, ...rest) => {
  if (!isFunctionBody(self.ctx.state, command)) return original(command, ...rest);
  const outer = traps.get('RETURN');
  traps.delete('RETURN');
  try {
    const ended = await original(command, ...rest).catch((error: Unwinding) => {
      if (!traps.has('RETURN') || !(error instanceof internals.ReturnError)) throw error;
      return result(error.exitCode!, error.stdout, error.stderr);
    });
    return traps.has('RETURN') ? await fire(self, traps.get('RETURN')!, ended) : ended;
  } finally {
    if (outer) traps.set('RETURN', outer);
    else traps.delete('RETURN');
  }
});
