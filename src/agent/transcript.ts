import { textOf, type Content } from '../protocol/content.js';
import type { Entry } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import type { CallResult, Message, Part } from '../protocol/thread.js';
import { unwrapCall } from '../protocol/tools.js';
import type { Database } from '../store/database.js';
import { readEntries, readRecord } from '../store/logs.js';

type Results = Map<string, CallResult>;

/** How many entries one read takes. */
const STRIDE = 256;

/** A result as text. */
export function outputOf(content: Content): string {
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.source.media_type}]`)).join('\n');
}

/** A stored result as the site sees it. */
export function resultOf({ content, isError, effects }: Extract<Entry, { type: 'result' }>): CallResult {
  return { output: outputOf(content), isError, ...(effects?.wrote && { wrote: effects.wrote }) };
}

/** The message that entry number `seq` is, if it is one. `prefix` makes a subagent's call ids public. */
export function toMessage(entry: Entry, seq: number, prefix = '', results?: Results): Message | undefined {
  const id = String(seq);
  if (entry.type === 'user') {
    const { text, files } = entry;
    const parts = files.map((path): Part => ({ type: 'file', path }));
    return { id, role: 'user', text, parts: text ? [{ type: 'text', text }, ...parts] : parts };
  }
  if (entry.type !== 'assistant' || !entry.content.length) return undefined;
  const parts = entry.content.flatMap((block): Part[] => {
    if (block.type === 'text') return [{ type: 'text', text: block.text }];
    if (block.type === 'thinking' && block.thinking) return [{ type: 'thinking', text: block.thinking }];
    if (block.type !== 'tool_use') return [];
    const result = results?.get(block.id);
    const { name, input } = unwrapCall(block);
    return [{ type: 'tool', callId: prefix + block.id, tool: name, input, ...(result && { result }) }];
  });
  return { id, role: 'assistant', text: textOf(entry.content, ''), parts };
}

/** The number of the entry that a message id names. */
export function seqOf(id: string, last: number): number {
  const seq = Number(id);
  if (Number.isInteger(seq) && seq >= 1 && seq <= last) return seq;
  throw new AgentError('not_found', `This thread has no message ${id}. Use an id from thread.messages().`);
}

/** The entries from number `from` to the end of the round that is open there: results can follow a user's message. */
export async function restOfRound(db: Database, log: string, from: number, last: number): Promise<Entry[]> {
  const rest: Entry[] = [];
  for (let at = from; at <= last; at += STRIDE) {
    for (const entry of await readEntries(db, log, at, at + STRIDE - 1)) {
      if (entry.type === 'turn' || entry.type === 'assistant') return rest;
      rest.push(entry);
    }
  }
  return rest;
}

/** Reads backwards, so the cost is that of the page and not of the thread. */
export async function readMessages(
  db: Database,
  log: string,
  page: { before?: string; limit?: number },
  prefix = '',
): Promise<Message[]> {
  const { before, limit = Infinity } = page;
  const last = (await readRecord(db, log))?.last ?? 0;
  const end = before === undefined ? last + 1 : seqOf(before, last);
  const results: Results = new Map();
  const note = (entry: Entry) => {
    if (entry.type === 'result') results.set(entry.callId, resultOf(entry));
  };
  (await restOfRound(db, log, end, last)).forEach(note);

  const messages: Message[] = [];
  for (let top = end - 1; top >= 1 && messages.length < limit; top -= STRIDE) {
    for (const [back, entry] of (await readEntries(db, log, top - STRIDE + 1, top)).reverse().entries()) {
      note(entry);
      const message = toMessage(entry, top - back, prefix, results);
      if (message && messages.length < limit) messages.push(message);
      if (entry.type === 'assistant') results.clear();
    }
  }
  return messages.reverse();
}
