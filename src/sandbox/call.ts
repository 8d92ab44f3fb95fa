import type { ToolContext, ToolOutput } from '../agent/tool.js';
import { toBytes } from '../fs/bytes.js';
import { abortable } from '../protocol/async.js';
import type { Config } from '../protocol/config.js';
import { messageOf } from '../protocol/errors.js';
import type { Bytes } from '../protocol/files.js';
import type { Draft } from './draft.js';
import { request } from './network.js';
import type { Job } from './runtime.js';

const TICK_MS = 50;
/** The characters of output that are streamed to the page. The result has the rest. */
const STREAMED = 200_000;

/**
 * Runs one call of `execute` or `eval` within the limits, saves its changes, and words its result.
 * `work` resolves with the exit code.
 */
export async function perform(
  { limits, network }: Config,
  context: ToolContext,
  draft: Draft,
  shell: (job: Job, ...command: Parameters<Job['shell']>) => ReturnType<Job['shell']>,
  work: (job: Job) => Promise<number>,
): Promise<ToolOutput> {
  const ending = new AbortController();
  const signal = AbortSignal.any([context.signal, ending.signal]);
  let text = '';
  let bytes = 0;
  let pauses = 0;
  let spent = 0;
  let lastTick = performance.now();

  const clock = setInterval(() => {
    const now = performance.now();
    if (!pauses && !context.waiting()) spent += now - lastTick;
    lastTick = now;
    if (spent < limits.commandSeconds * 1000) return;
    ending.abort(new Error(`Killed after ${limits.commandSeconds} s (limits.commandSeconds).`));
  }, TICK_MS);

  function stream(): (data: Bytes) => void {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return (data) => {
      if (signal.aborted) return;
      const more = decoder.decode(data.subarray(0, limits.outputBytes - bytes), { stream: true });
      if (more && text.length < STREAMED) context.output(more.slice(0, STREAMED - text.length));
      text += more;
      if ((bytes += data.length) > limits.outputBytes) ending.abort(tooMuchOutput(limits.outputBytes));
    };
  }

  const job: Job = {
    context,
    signal,
    files: {
      stat: (path) => draft.stat(path),
      list: (path, deep) => draft.list(path, deep),
      read: (path) => draft.read(path),
      async write(changes) {
        for (const { path, data } of changes) if (!data && (await draft.stat(path))) await draft.remove(path, true);
        for (const { path, data } of changes) if (data) await draft.write(path, await toBytes(data));
      },
    },
    stdout: stream(),
    stderr: stream(),
    progress: (line) => signal.aborted || context.output(`${line}\n`),
    fetch: (outgoing) => request(network, outgoing, { ...context, signal }),
    paused(work) {
      pauses++;
      return work.finally(() => pauses--);
    },
    commit: () => job.paused(draft.commit(signal)),
    shell: (command, options) => shell(job, command, options),
  };

  const notes: string[] = [];
  let isError = true;
  try {
    const code = await abortable(work(job), signal);
    if (code) notes.push(`Exit code ${code}.`);
    isError = code !== 0;
    await job.commit().catch((error) => {
      isError = true;
      notes.push(`The changes to files were not saved. ${messageOf(error)}`);
    });
  } catch (error) {
    context.signal.throwIfAborted();
    notes.push(`${messageOf(error)}${draft.changed ? ' The changes to files were not saved.' : ''}`);
  } finally {
    clearInterval(clock);
    ending.abort(new Error('The call is over.'));
  }
  const after = [...draft.remarks, ...notes].join('\n');
  return {
    content: after && /[^\n]$/.test(text.slice(-1)) ? `${text}\n${after}` : text + after,
    isError,
    outside: true,
    ...(draft.wrote.size > 0 && { wrote: [...draft.wrote] }),
  };
}

/** The error that ends a job past `limits.outputBytes`, in words for the model. */
export function tooMuchOutput(limit: number): Error {
  return new Error(`Killed for more than ${limit} bytes of output (limits.outputBytes). Write it to a file instead.`);
}
