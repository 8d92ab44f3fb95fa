/** What a pipeline, a substitution and a job keep to themselves, and where `set -e` holds. */
import type { ExecResult } from 'just-bash/browser';
import { result } from './bytes.js';
import { extend, internals, type State, type Statement } from './internals.js';
import { current, isUnwinding } from './streams.js';

/** What a subshell shares with its parent: how far each input has been read. */
const SHARED = ['groupStdin', 'groupStdinSourceFd', 'fileDescriptors', 'inputFds', 'fdAliases', 'nextFd'];

/** How just-bash notes `2>&1`. */
const TO_STDOUT = '__dupout__:1';

/** Runs a subshell. If its output `isTaken`, by a pipe or a variable, an earlier `exec > log` does not hold for that. */
async function isolated(state: State, isTaken: boolean, work: () => Promise<ExecResult>): Promise<ExecResult> {
  const routes = [1, 2].map((fd) => [fd, state.fileDescriptors?.get(fd)] as const);
  if (isTaken) state.fileDescriptors?.delete(1);
  if (isTaken && routes[1]![1] === TO_STDOUT) state.fileDescriptors!.delete(2);
  const shared = () => Object.fromEntries(SHARED.map((name) => [name, Reflect.get(state, name)]));
  const before = shared();
  // just-bash has copied the arrays already, and puts them back. They can be large.
  const { arrays } = state;
  const restore = internals.isolate(Object.assign(state, { arrays: undefined }));
  Object.assign(state, before, { arrays });
  return work().finally(() => {
    const after = shared();
    restore();
    Object.assign(state, after, { arrays });
    for (const [fd, route] of routes)
      if (route === undefined) state.fileDescriptors?.delete(fd);
      else state.fileDescriptors!.set(fd, route);
  });
}

// `set -e` does not reach into a substitution unless that is asked for.
extend('executeScript', ({ ctx: { state } }, original, script) => {
  if (current.runsScript) return original(script);
  return isolated(state, true, () => {
    state.options.errexit &&= !state.inCondition && !!state.options.inherit_errexit;
    return original(script);
  });
});

/** The pipelines whose failure is looked at, since `&&` or `||` follows. */
const tested = new WeakSet();
/** The commands that run in a subshell because they are in a pipeline, and whether each has another after it. */
const stages = new WeakMap<object, boolean>();
/** The pipeline that ended last. */
let latest: Statement['pipelines'][number];

extend('executePipeline', async ({ ctx: { state } }, original, pipeline) => {
  const { commands, negated } = pipeline;
  const { inCondition } = state;
  if (commands.length > 1) for (const command of commands) stages.set(command, command !== commands.at(-1));
  if (state.shoptOptions.lastpipe) stages.delete(commands.at(-1)!);
  // `set -e` is off all through `f || true`, inside the function too.
  if (negated || tested.has(pipeline)) state.inCondition = true;
  const output = await original(pipeline).finally(() => (state.inCondition = inCondition));
  // A function or subshell that fails has failed, even if it ended with `test && command`.
  if (commands.length > 1 || /^(SimpleCommand|Subshell)$/.test(commands[0]?.type ?? '')) state.errexitSafe = false;
  // A loop that ran to its end has not, as `set -e` let its last command pass.
  else if (/^(While|Until)$/.test(commands[0]?.type ?? ''))
    state.errexitSafe = commands[0]!.condition!.at(-1)?.pipelines.includes(latest);
  latest = pipeline;
  return output;
});

// Under `set -u`, a variable that is not set ends the shell, and not only the loop or function that names it.
extend('executeCommand', (_, original, ...args) =>
  original(...args).catch((error) => {
    throw error instanceof internals.NounsetError ? new internals.ExitError(1, error.stdout, error.stderr) : error;
  }),
);

extend('executeCommand', ({ ctx: { state } }, original, command, stdin, ...rest) => {
  if (!stages.has(command)) return original(command, stdin, ...rest);
  // What is inside `if`, `for` and `case` reads the pipe too, as does a substitution such as `| echo "$(cat)"`.
  if (stdin) state.groupStdin = stdin;
  // `return`, `break` and `continue` end only the stage.
  return isolated(state, stages.get(command)!, () => original(command, stdin, ...rest)).catch((error) => {
    if (!isUnwinding(error)) throw error;
    return result(error.exitCode ?? Number(!/^(Break|Continue)/.test(error.name)), error.stdout, error.stderr);
  });
});

/** The exit codes of a shell's jobs, by process number. A job has ended by the time that the next command starts. */
const jobs = new WeakMap<State, { codes: Map<string, number>; unseen: string[] }>();
const jobsOf = (state: State) => jobs.get(state) ?? jobs.set(state, { codes: new Map(), unseen: [] }).get(state)!;

extend('executeStatement', async (self, original, statement) => {
  for (const pipeline of statement.pipelines.slice(0, -1)) tested.add(pipeline);
  const { state } = self.ctx;
  if (!statement.background)
    return original(statement).catch((error) => {
      if (!(error instanceof internals.ArithmeticError) || !state.options.errexit) throw error;
      throw new internals.ExitError(1, error.stdout, error.stderr);
    });
  const body = [{ ...statement, background: false }];
  const output = await self.executeCommand({ type: 'Subshell', body, redirections: [] }, '', true);
  const id = String((state.lastBackgroundPid = state.nextVirtualPid++));
  jobsOf(state).codes.set(id, output.exitCode);
  jobsOf(state).unseen.push(id);
  return { ...output, exitCode: 0 };
});

extend('runCommand', async ({ ctx: { state } }, original, name, args, ...rest) => {
  if (name !== 'wait' || state.functions.has(name)) return original(name, args, ...rest);
  const own = jobsOf(state);
  const ids = args.join() === '-n' ? [own.unseen[0] ?? ''] : args;
  own.unseen = own.unseen.filter((id) => ids.length && !ids.includes(id));
  const last = ids.at(-1);
  if (last === undefined || own.codes.has(last)) return result(own.codes.get(last!) ?? 0);
  return result(127, '', last && `bash: wait: ${last} is not the number of a child of this shell\n`);
});
