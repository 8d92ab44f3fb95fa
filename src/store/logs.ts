import type { Entry } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import { head } from '../protocol/text.js';
import type { ThreadInfo } from '../protocol/thread.js';
import type { Database, LogRecord, Summary, Transaction } from './database.js';

/** A subagent's log is named after its parent's, so that one key range holds all the logs of a thread. */
export const subagentLog = (parent: string, key: string) => `${parent}\0${key}`;

/** The log of the subagent that a call started. Its keys are `<seq>:<call id>`, and the latest with that id counts. */
export async function findSubagentLog(db: Database, thread: string, callId: string): Promise<string | undefined> {
  const range = IDBKeyRange.bound(subagentLog(thread, ''), `${thread}\x01`);
  const records = await db.read(['logs'], (tx) => tx.objectStore('logs').getAll(range));
  const callOf = (log: string) => log.slice(thread.length).replace(/\0(\d+:)?/g, '/');
  return records.filter(({ id }) => callOf(id) === `/${callId}`).sort((a, b) => b.createdAt - a.createdAt)[0]?.id;
}

/** Changes the title alone, so the thread keeps its place in the list. Throws `not_found` if it is not stored. */
export function renameLog(db: Database, log: string, title: string): Promise<void> {
  return db.write(['logs'], async (tx) => {
    const record = await tx.objectStore('logs').get(log);
    if (!record) throw new AgentError('not_found', 'This thread is not stored. Send it a message first.');
    await tx.objectStore('logs').put({ ...record, title });
  });
}

/** A log's title and summary as of its last commit, without reading its entries. Undefined if it is not stored. */
export function readRecord(db: Database, log: string): Promise<LogRecord | undefined> {
  return db.read(['logs'], (tx) => tx.objectStore('logs').get(log));
}

/** The entries numbered `from` to `to`, both included. */
export function readEntries(db: Database, log: string, from: number, to: number): Promise<Entry[]> {
  return db.read(['entries'], (tx) => tx.objectStore('entries').getAll(IDBKeyRange.bound([log, from], [log, to])));
}

/** The entries from the start of the current epoch on, and the number of the first. */
export function readEpoch(db: Database, log: string): Promise<{ first: number; entries: Entry[] }> {
  return db.read(['logs', 'entries'], async (tx) => {
    const record = await tx.objectStore('logs').get(log);
    if (!record) return { first: 1, entries: [] };
    const entries = await tx.objectStore('entries').getAll(IDBKeyRange.bound([log, record.epoch], [log, record.last]));
    return { first: record.epoch, entries };
  });
}

/**
 * Appends after entry number `last`. Throws if the log no longer ends there, which is what keeps it to one writer.
 * It does not wait for its writes: one that fails aborts the transaction.
 */
export async function appendEntries(
  tx: Transaction,
  log: string,
  last: number,
  entries: Entry[],
  state: Summary,
): Promise<void> {
  const now = Date.now();
  const record = (await tx.objectStore('logs').get(log)) ?? { id: log, title: '', createdAt: now, last: 0, epoch: 1 };
  if (record.last !== last) {
    throw new AgentError('thread_busy', 'Another tab changed or deleted this thread. Reload it, then try again.');
  }
  const writes = entries.map((entry) => {
    record.last++;
    if (entry.type === 'epoch') record.epoch = record.last;
    if (entry.type === 'user') record.title ||= head(entry.text.trim(), 80).replace(/\s+/g, ' ');
    return tx.objectStore('entries').add(entry, [log, record.last]);
  });
  void Promise.allSettled([...writes, tx.objectStore('logs').put({ ...record, updatedAt: now, state })]);
}

/** Every stored thread, the latest changed first. The logs of subagents are left out. */
export async function listThreads(db: Database): Promise<ThreadInfo[]> {
  const records = await db.read(['logs'], (tx) => tx.objectStore('logs').getAll());
  return records
    .filter(({ id }) => !id.includes('\0'))
    .map(({ id, title, createdAt, updatedAt }) => ({ id, title, createdAt, updatedAt }))
    .sort((a, b) => b.updatedAt - a.updatedAt);
}

/** Removes a thread's log and its subagents'. */
export async function deleteLogs(tx: Transaction, thread: string): Promise<void> {
  await Promise.all([
    tx.objectStore('logs').delete(IDBKeyRange.bound(thread, `${thread}\x01`, false, true)),
    tx.objectStore('entries').delete(IDBKeyRange.bound([thread], [`${thread}\x01`])),
  ]);
}
