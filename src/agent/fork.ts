import { readMany, type Backend, type Change } from '../fs/backend.js';
import { textBlock } from '../protocol/content.js';
import type { Entry } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import type { Database } from '../store/database.js';
import { appendEntries, readEntries, readRecord } from '../store/logs.js';
import { TASKS_STOPPED } from './background.js';
import { apply, emptyState, summarise } from './state.js';
import { restOfRound, seqOf, toMessage } from './transcript.js';

const NOT_HERE = 'The conversation was forked before this call finished. It may or may not have taken effect.';

/** Copies a thread up to a message, and its `/tmp`, in one commit. No call of the copy can run a second time. */
export async function fork(
  { db, tmp }: { db: Database; tmp: (thread: string) => Backend },
  id: string,
  messageId: string,
  before: boolean,
  newId: string,
): Promise<void> {
  const last = (await readRecord(db, id))?.last ?? 0;
  const seq = seqOf(messageId, last);
  const entries = await readEntries(db, id, 1, seq);
  if (!toMessage(entries.at(-1)!, seq))
    throw new AgentError('not_found', `${messageId} is not a message of this thread.`);
  if (before) entries.pop();
  if (!entries.length) return;

  const state = emptyState();
  entries.forEach((entry, index) => apply(state, entry, index + 1));
  const add = (entry: Entry) => apply(state, entry, entries.push(entry));
  for (const entry of await restOfRound(db, id, entries.length + 1, last)) if (entry.type === 'result') add(entry);
  for (const { block, result } of state.calls) {
    if (!result) add({ type: 'result', callId: block.id, content: [textBlock(NOT_HERE)], isError: true });
  }
  if (state.tasks.length) add({ type: 'note', content: [textBlock(TASKS_STOPPED)] });
  add({ type: 'fork' });
  const answered = state.reply?.stop === 'end_turn' && !state.inbox.length;
  if (!state.ending) add({ type: 'end', ending: { status: answered ? 'done' : 'stopped' } });

  const scratch: Change[] = [];
  for await (const [path, data] of readMany(tmp(id), await tmp(id).list('/', true))) scratch.push({ path, data });
  await tmp(newId).write(scratch, (tx) => appendEntries(tx, newId, 0, entries, summarise(state)));
}
