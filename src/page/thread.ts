import { AgentError } from '../protocol/errors.js';
import type { RunInput } from '../protocol/rpc.js';
import { randomId } from '../protocol/text.js';
import type { Decision, RunResult } from '../protocol/thread.js';
import type { Run, SendOptions, Thread } from './api.js';
import type { Connection } from './connection.js';
import { filesHandle } from './files.js';
import type { Hub } from './hub.js';
import { RunHandle } from './run.js';
import { compileSchema } from './schema.js';

/** A handle holds no state of its own, so any number may stand for one thread. */
export function threadHandle(connection: Connection, hub: Hub, id: string): Thread {
  if (typeof id !== 'string' || !/^\P{Cc}{1,256}$/u.test(id)) {
    throw new AgentError(
      'invalid_input',
      'A thread id must be text of 1 to 256 characters, with no control characters.',
    );
  }
  const stop = () => connection.call((api) => api.threads.stop(id));

  function start<Output>(work: (runId: number) => Promise<RunResult>): Run<Output> {
    const runId = hub.newRunId();
    const run = new RunHandle(work(runId).finally(() => hub.runs.delete(runId)) as Promise<RunResult<Output>>);
    hub.runs.set(runId, run);
    return run;
  }

  async function drive(
    runId: number,
    { files = [], signal, responseFormat }: SendOptions,
    sent?: { text: string },
  ): Promise<RunResult> {
    const format = responseFormat && compileSchema(responseFormat, 'responseFormat');
    const message = sent && { ...sent, nonce: randomId(), files: Array.from(files) };
    if (message?.files.some((file) => !(file instanceof File)))
      throw new AgentError('invalid_input', 'files must be File objects.');
    if (message && (typeof message.text !== 'string' || !(message.text.trim() || message.files.length))) {
      throw new AgentError('invalid_input', 'The message is empty. Send some text, or attach a file.');
    }
    const input: RunInput = { message, format: format && { schema: format.json, check: format.check } };
    const packed = connection.pack(input);
    const result = connection.call((api) => api.threads.run(id, runId, packed, hub.runs.get(runId)?.begun));
    const abort = () => void stop().catch(() => {});
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    try {
      const ended = await result;
      return format && 'output' in ended ? { ...ended, output: await format.parse(ended.output) } : ended;
    } finally {
      signal?.removeEventListener('abort', abort);
      connection.release(packed);
    }
  }

  return {
    id,
    files: filesHandle(connection, id),
    send: (text, options = {}) => start((runId) => drive(runId, options, { text })),
    resume: (options = {}) => start((runId) => drive(runId, options)),
    async decide(callId, decision) {
      const verdict = { nonce: randomId(), callId, decision: checked(decision) };
      await connection.call((api) => api.threads.decide(id, verdict));
    },
    stop,
    messages: (page = {}) => connection.call((api) => api.threads.messages(id, page)),
    state: () => connection.call((api) => api.threads.state(id)),
    async fork(messageId, { before = false } = {}) {
      const copy = threadHandle(connection, hub, randomId());
      await connection.call((api) => api.threads.fork(id, messageId, before, copy.id), false);
      return copy;
    },
    async rename(title) {
      if (typeof title !== 'string' || !title.trim() || title.length > 200)
        throw new AgentError('invalid_input', 'A title must be text of 1 to 200 characters.');
      await connection.call((api) => api.threads.rename(id, title.trim()));
    },
    subscribe(listener) {
      const report = () => connection.wake((api) => api.threads.watch(id, hub.watched().includes(id)));
      const unsubscribe = hub.subscribe(id, (event) => listener(event));
      report();
      return () => {
        unsubscribe();
        report();
      };
    },
    delete: () => connection.call((api) => api.threads.delete(id)),
  };
}

/** A decision that is not understood must never count as consent. */
function checked(decision: Decision): Decision {
  const type = (decision as Decision | undefined)?.type;
  if (type === 'approve' || type === 'reject') return decision;
  if (decision?.type === 'edit' && decision.input && typeof decision.input === 'object') return decision;
  if (decision?.type === 'respond' && typeof decision.message === 'string') return decision;
  throw new AgentError(
    'invalid_input',
    'A decision has the type "approve", "reject", "edit" (with input) or "respond" (with message).',
  );
}
