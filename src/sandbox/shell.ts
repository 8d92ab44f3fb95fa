import { encode } from '../fs/bytes.js';
import { normalize, parentOf } from '../fs/path.js';
import { messageOf } from '../protocol/errors.js';
import type { Bytes } from '../protocol/files.js';
import type { Invocation } from '../protocol/sandbox.js';
import { tooMuchOutput } from './call.js';
import type { Draft } from './draft.js';
import type { Guest, Host, Job, Requests, Runtime } from './runtime.js';
import { RUNTIMES, type RuntimeName } from './runtimes.js';
import type { ShellEnd, ShellRequests } from './shell-requests.js';
import { concat, fileError } from './view.js';

const IDLE_SHELLS = 2;
/** The most that a program may write to a pipe or a file. The shell holds all of it as one string. */
const PIPE_BYTES = 256 * 1024 * 1024;

/** A job whose output is kept, not shown. It ends with an error when that is more than `limit`. */
function capturing(job: Job, limit: number, tooMuch: () => Error) {
  const full = new AbortController();
  const parts = { stdout: [] as Bytes[], stderr: [] as Bytes[] };
  let size = 0;
  const into = (kept: Bytes[]) => (data: Bytes) =>
    (size += data.length) > limit ? full.abort(tooMuch()) : kept.push(data);
  const signal = AbortSignal.any([job.signal, full.signal]);
  return {
    job: { ...job, signal, stdout: into(parts.stdout), stderr: into(parts.stderr) },
    output: () => ({ stdout: concat(parts.stdout), stderr: concat(parts.stderr) }),
  };
}

/**
 * Runs command lines. The shell only interprets them, so its workers are used again, each with a new interpreter.
 * It reads and writes the draft call by call, and needs no mirror.
 */
export function openShell(host: Host, runtime: (name: RuntimeName) => Promise<Runtime>, draftOf: (job: Job) => Draft) {
  const idle: Guest[] = [];

  function take(): Guest {
    for (let guest; (guest = idle.pop());) if (guest.alive) return guest;
    return host.spawn('guest-shell');
  }

  async function runProgram(invocation: Invocation, job: Job): Promise<number> {
    const [command] = invocation.argv;
    const name = (Object.keys(RUNTIMES) as RuntimeName[]).find((name) => RUNTIMES[name].commands.includes(command!));
    try {
      return await (await job.paused(runtime(name!))).run(invocation, job);
    } catch (error) {
      job.signal.throwIfAborted();
      job.stderr(encode(`${command}: ${messageOf(error)}\n`));
      return 1;
    }
  }

  async function run(job: Job, command: string, options: Omit<Invocation, 'argv'>) {
    const draft = draftOf(job);
    const at = (path: string) => normalize(path, '/');
    const stops = new Map<number, AbortController>();
    let end: ShellEnd | undefined;
    const requests: ShellRequests = {
      stat: (path) => draft.stat(at(path)),
      list: (path) => draft.list(at(path)),
      read: (path) => draft.read(at(path)),
      async write({ path, data, append }) {
        if (!(await draft.stat(parentOf(at(path))))) throw fileError('ENOENT', path);
        await draft.write(at(path), new Uint8Array(data), append);
      },
      mkdir: (path) => draft.mkdir(at(path)),
      remove: ({ path, recursive }) => draft.remove(at(path), recursive),
      jq: () => job.paused(host.source('guest-jq')),
      end: async (state) => void (end = state),
      interrupt: async (id) => stops.get(id)?.abort(new Error('Terminated')),
      async program({ id, invocation, capture, errors, wanted }) {
        stops.set(id, new AbortController());
        const own = { ...job, signal: AbortSignal.any([job.signal, stops.get(id)!.signal]) };
        const piped = capturing(own, PIPE_BYTES, () => new Error(`more than ${PIPE_BYTES} bytes do not fit in a pipe`));
        const { stdout, stderr } = capture ? piped.job : own;
        const given = {
          ...piped.job,
          wanted,
          stdout,
          stderr: { apart: stderr, merged: stdout, held: piped.job.stderr }[errors],
        };
        const code = await runProgram(invocation, given).catch((error) => {
          if (!own.signal.aborted) job.stderr(encode(`${invocation.argv[0]}: ${messageOf(error)}\n`));
          return 143;
        });
        stops.delete(id);
        return { code, ...piped.output() };
      },
    };
    const guest = take();
    const invocation = { ...options, argv: ['bash', command] };
    const code = await guest.run(invocation, job, { requests: requests as Requests, keep: true, files: false });
    if (idle.length < IDLE_SHELLS) idle.push(guest);
    else guest.kill();
    return { code, end };
  }

  return {
    run,

    /** For a program that starts another. */
    capture: async (job: Job, command: string, options: Omit<Invocation, 'argv'>): ReturnType<Job['shell']> => {
      const { outputBytes } = host.config.limits;
      const piped = capturing(job, outputBytes, () => tooMuchOutput(outputBytes));
      const { code } = await run({ ...piped.job, wanted: undefined }, command, options);
      return { code, ...piped.output() };
    },

    warm(): void {
      idle.push(take());
    },
  };
}
