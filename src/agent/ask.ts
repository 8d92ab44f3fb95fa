import { transient } from '../model/model.js';
import { withRetries } from '../model/retry.js';
import type { Delta, ModelReply, ModelRequest, Usage } from '../protocol/content.js';
import type { Session } from './session.js';

/** One request, with its retries. `discard` is called before each. */
export function ask(
  session: Session,
  request: ModelRequest,
  onDelta: (delta: Delta) => void,
  discard?: () => void,
): Promise<ModelReply> {
  const { profile, signal, run } = session;
  const attempt = async () => {
    await session.journal.confirm(); // As a rule, what the request is made of commits while it is under way.
    signal.throwIfAborted();
    session.emit({ type: 'request', ...profile.model.name });
    const reply = await profile.model.generate(request, signal, onDelta);
    session.emit({ type: 'response', stop: reply.stop });
    if (reply.stop !== 'schema_enforcement_failed') return reply;
    await spend(session, reply.usage);
    throw transient(
      'bad_response',
      'The model could not keep to a schema. Retry, or simplify the schemas of the tools.',
    );
  };
  return withRetries(attempt, run.limits.retries, signal, (retry) => {
    discard?.();
    session.emit({ type: 'retry', ...retry });
  });
}

/** Counts tokens that no stored reply carries. */
export function spend(session: Session, usage: Usage): Promise<void> {
  session.journal.add({ type: 'usage', usage });
  return report(session, usage);
}

/** Tells the site of a request's tokens, and counts a subagent's toward the run. */
export async function report({ emit, journal, run }: Session, usage: Usage): Promise<void> {
  emit({ type: 'usage', usage });
  if (journal !== run.root) await run.root.post({ type: 'usage', usage });
}
