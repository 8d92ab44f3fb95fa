import type { ToolContext, ToolOutput } from '../../agent/tool.js';
import type { ToolInput } from '../../protocol/content.js';
import type { Guest, Host, Job } from '../runtime.js';

/** Interpreters that are kept between calls. Each is a worker, with a heap of its own. */
const MOST_IDLE = 6;
const RESTARTED = 'The interpreter has restarted since the last call of eval: earlier variables are gone.';
const KILLED = 'The interpreter was ended: its variables are gone.';

interface Interpreter {
  /** The log names its interpreter by this, so that a reload, a fork or another tab's call is noticed. */
  id: string;
  guest: Guest;
  depth: number;
  busy: boolean;
}

type Perform = (context: ToolContext, work: (job: Job) => Promise<number>) => Promise<ToolOutput>;

/** What the guest sends is untrusted. */
function readCall(request: unknown): [name: string, input: ToolInput] {
  const { name, json } = request as { name: unknown; json: unknown };
  const input: unknown = typeof json === 'string' && JSON.parse(json);
  if (typeof input === 'object' && input && !Array.isArray(input)) return [String(name), input as ToolInput];
  throw new Error(`tools.${String(name)} takes one object, with the tool's parameters.`);
}

/** Gives the function that serves `eval`, with one interpreter for each agent's log. */
export function openInterpreters(host: Host, perform: Perform) {
  /** By log, the least recently used first. */
  const interpreters = new Map<string, Interpreter>();

  /** Subagents' interpreters go first: most of their owners have finished. */
  function trim(): void {
    for (const [log, { guest }] of interpreters) if (!guest.alive) interpreters.delete(log);
    const idle = [...interpreters.values()].filter(({ busy }) => !busy);
    const latest = idle.pop();
    idle.sort((a, b) => Math.sign(b.depth) - Math.sign(a.depth));
    for (const { guest } of idle.slice(0, Math.max(0, idle.length + Number(!!latest) - MOST_IDLE))) guest.kill();
  }

  async function run({ guest }: Interpreter, code: string, job: Job, notes: string[]): Promise<number> {
    const { tools } = job.context.session.profile;
    const names = [...tools].flatMap(([name, { unlisted }]) => (unlisted || name === 'eval' ? [] : [name]));
    const calls = new Set<Promise<unknown>>();
    const tool = (request: unknown) => {
      job.signal.throwIfAborted();
      const call = job.context.callTool(...readCall(request));
      calls.add(call);
      return call.finally(() => calls.delete(call));
    };
    const invocation = { argv: [code, ...names], cwd: '/', env: {}, stdin: new Uint8Array() };
    const exitCode = await guest.run(invocation, job, { requests: { tool }, keep: true, files: false });
    if (calls.size > 0)
      notes.push(
        `Tool calls that were not awaited: ${calls.size}. They ran, but code that was waiting for them did not.`,
      );
    await Promise.allSettled(calls);
    return exitCode;
  }

  return async function evaluate(code: string, context: ToolContext): Promise<ToolOutput> {
    const { journal, depth } = context.session;
    if (interpreters.get(journal.id)?.busy) return { content: 'eval cannot call itself.', isError: true };
    const notes: string[] = [];
    let interpreter: Interpreter | undefined;
    let exitCode: number | undefined;
    try {
      const output = await perform(context, async (job) => {
        interpreter = interpreters.get(journal.id);
        const logged = journal.state.interpreter;
        const fresh = !interpreter?.guest.alive || interpreter.id !== logged;
        if (fresh) {
          interpreter?.guest.kill();
          if (logged) notes.push(RESTARTED);
          interpreter = {
            id: crypto.getRandomValues(new Uint32Array(2)).join(),
            guest: host.spawn('guest-eval'),
            depth,
            busy: true,
          };
        }
        interpreter!.busy = true;
        interpreters.delete(journal.id);
        interpreters.set(journal.id, interpreter!);
        if (fresh) await journal.post({ type: 'note', content: [], effects: { interpreter: interpreter!.id } });
        exitCode = await run(interpreter!, code, job, notes);
        return 0;
      });
      if (interpreter && exitCode === undefined) notes.push(KILLED);
      const content = [(output.content as string).trimEnd(), ...notes].filter(Boolean).join('\n');
      return { ...output, content, isError: output.isError || exitCode !== 0 };
    } finally {
      if (interpreter) interpreter.busy = false;
      if (exitCode === undefined) interpreter?.guest.kill();
      trim();
    }
  };
}
