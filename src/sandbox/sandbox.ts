import type { ToolContext, ToolOutput } from '../agent/tool.js';
import type { Backend } from '../fs/backend.js';
import { WORKSPACE } from '../fs/path.js';
import type { Config } from '../protocol/config.js';
import type { ShellState } from '../protocol/sandbox.js';
import { perform } from './call.js';
import { Draft } from './draft.js';
import { openInterpreters } from './eval/interpreters.js';
import { openExchange } from './exchange.js';
import { openGuests, type GuestPage } from './guests.js';
import * as node from './node/runtime.js';
import type { Host, Job, Runtime } from './runtime.js';
import { RUNTIMES, type RuntimeName } from './runtimes.js';
import { openShell } from './shell.js';

const FRESH_SHELL: ShellState = {
  cwd: WORKSPACE,
  env: { HOME: WORKSPACE, PATH: '/usr/bin:/bin', TMPDIR: '/tmp', LANG: 'C.UTF-8', USER: 'user', SHELL: '/bin/bash' },
  directories: [],
};
/** The state goes in the log each time that it changes, so a larger environment does not outlast its command. */
const STATE_CHARS = 200_000;

/** All that the sandbox needs of the worker. A call brings its own files and approvals, in its `ToolContext`. */
export interface SandboxSetup {
  config: Config;
  page: GuestPage;
  cache: Backend;
  /** Calls back whenever a volume of the store changes, in any tab. */
  watch: (listener: (volume: string, paths: string[]) => void) => void;
  /** Loads the worker's chunk of a runtime. */
  load: (name: 'python') => Promise<{ open(host: Host): Runtime }>;
}

/** What is behind `execute` and `eval`, for all threads of one worker. */
export type Sandbox = ReturnType<typeof openSandbox>;

/** Starts nothing: the frame and each runtime load when a call, or `warm`, first needs them. */
export function openSandbox({ config, page, cache, watch, load }: SandboxSetup) {
  const mounts = Object.keys(config.mounts);
  const drafts = new WeakMap<ToolContext, Draft>();
  const exchange = openExchange(mounts, (context) => drafts.get(context)!);
  watch(exchange.changed);
  const guests = openGuests(page, config.assets, exchange);
  const host: Host = { config, cache, spawn: guests.spawn, source: guests.source };
  const shell = openShell(host, runtime, ({ context }) => drafts.get(context)!);
  const runtimes = new Map<RuntimeName, Runtime>();

  async function runtime(name: RuntimeName): Promise<Runtime> {
    const chunk = name === 'node' ? node : await load(name);
    return runtimes.get(name) ?? runtimes.set(name, chunk.open(host)).get(name)!;
  }

  /** `work` may change the state, which lasts for the thread. */
  async function call(
    context: ToolContext,
    work: (job: Job, state: ShellState) => Promise<number>,
  ): Promise<ToolOutput> {
    const { journal } = context.session;
    const before = journal.state.shell ?? FRESH_SHELL;
    const state = { ...before };
    const draft = new Draft(context, mounts);
    drafts.set(context, draft);
    await Promise.all([guests.check(), draft.restore(before.directories)]);
    let finished = false;
    const output = await perform(config, context, draft, shell.capture, async (job) => {
      const code = await work(job, state);
      finished = !job.signal.aborted;
      return code;
    });
    if (!finished) return output;
    state.directories = await draft.emptyDirectories();
    if (JSON.stringify(state.env).length > STATE_CHARS) state.env = before.env;
    if (JSON.stringify(state) !== JSON.stringify(before)) await journal.post({ type: 'shell', shell: state });
    return output;
  }

  return {
    evaluate: openInterpreters(host, call),

    execute: (command: string, context: ToolContext) =>
      call(context, async (job, state) => {
        const cwd = (await job.files.stat(state.cwd))?.type === 'directory' ? state.cwd : WORKSPACE;
        const { code, end } = await shell.run(job, command, { cwd, env: state.env, stdin: new Uint8Array() });
        if (end) Object.assign(state, { cwd: end.cwd, env: end.env });
        return code;
      }),

    /** Gets ready for the scripts that a skill's text and list of files mention. */
    warm(skill: string): void {
      shell.warm();
      for (const name of Object.keys(RUNTIMES) as RuntimeName[]) {
        if (!RUNTIMES[name].scripts.test(skill)) continue;
        runtime(name)
          .then((loaded) => loaded.warm?.())
          .catch(() => {});
      }
    },
  };
}
