import type { AgentEvent, Message, Part } from '../index.js';

/** How much of a running call's output is kept. Its result has all of it. */
const OUTPUT_CHARS = 8000;

/** A tool call, with what is known of it only while it is watched. */
export type Call = Extract<Part, { type: 'tool' }> & {
  /** The end of what it has printed so far. */
  output?: string;
  /** The work of the subagent that it started, or the calls that its code made. */
  log?: Log;
  subagent?: Extract<AgentEvent, { type: 'subagent' }>;
  /** Whether it waits for the visitor's approval. */
  waits?: boolean;
  /** Whether the visitor has opened its line. */
  open?: boolean;
};

/** A row of the transcript. It stays when its reply is finished. */
export interface Row {
  id?: string;
  role: Message['role'];
  parts: (Exclude<Part, { type: 'tool' }> | Call)[];
  /** Grows with each change, so that a row is drawn again only then. */
  version?: number;
  /** Earlier messages were summarised after this one. */
  compacted?: boolean;
}

/** Marks a row as changed. */
export function touch(row: Row): void {
  row.version = (row.version ?? 0) + 1;
}

/** The messages of an agent or a subagent, kept current by events. */
export class Log {
  rows: Row[] = [];
  /** The reply being written. It is also in `rows`. */
  draft?: Row;
  readonly #callId?: string;

  /** `callId` is the call that started the subagent. */
  constructor(callId?: string) {
    this.#callId = callId;
  }

  apply(event: AgentEvent): void {
    if (event.parentCallId !== this.#callId) {
      const call = this.find(event.parentCallId!);
      if (call) (call.log ??= new Log(call.callId)).apply(event);
    } else if (event.type === 'text' || event.type === 'thinking') this.#extend(event.type, event.delta);
    else if (event.type === 'message') this.#add(event.message);
    else if (event.type === 'discard' || event.type === 'end' || event.type === 'error') this.#discard();
    else if (event.type === 'compaction' && event.phase === 'done') {
      const row = this.rows.at(-1);
      if (row) touch(Object.assign(row, { compacted: true }));
    } else if ('callId' in event) this.#update(event);
  }

  /** The calls since the user's last message. */
  latestCalls(): Call[] {
    const rows = this.rows.slice(this.rows.findLastIndex(({ role }) => role === 'user') + 1);
    return rows.flatMap(({ parts }) => parts.filter((part) => part.type === 'tool'));
  }

  /** Takes in the stored messages that came before those that it heard of. */
  fill(stored: Message[]): void {
    const heard = new Map(this.rows.map((row) => [row.id, row]));
    const ids = new Set<string | undefined>(stored.map(({ id }) => id));
    this.rows = [...stored.map((row) => heard.get(row.id) ?? row), ...this.rows.filter(({ id }) => !ids.has(id))];
  }

  /** The call with this id, or the one beneath which it was made. Its row is marked as changed. */
  find(id: string): Call | undefined {
    const leadsTo = (part: Part): part is Call => part.type === 'tool' && `${id}/`.startsWith(`${part.callId}/`);
    const row = this.rows.findLast(({ parts }) => parts.some(leadsTo));
    if (row) touch(row);
    return row?.parts.find(leadsTo);
  }

  #update(event: Extract<AgentEvent, { callId: string }>): void {
    const call = this.find(event.callId);
    if (!call) {
      // A call that code made is in no message.
      if (event.type === 'tool_call' && this.#callId)
        this.rows.push({ role: 'assistant', parts: [{ ...event, type: 'tool' }] });
    } else if (call.callId !== event.callId) (call.log ??= new Log(call.callId)).#update(event);
    else if (event.type === 'tool_result') call.result = event;
    else if (event.type === 'approval' || event.type === 'decision') call.waits = event.type === 'approval';
    else if (event.type === 'subagent') call.subagent = event;
    else if (event.type === 'tool_output') call.output = ((call.output ?? '') + event.delta).slice(-OUTPUT_CHARS);
  }

  #discard(): void {
    if (this.draft) this.rows = this.rows.filter((row) => row !== this.draft);
    this.draft = undefined;
  }

  #extend(type: 'text' | 'thinking', delta: string): void {
    if (!this.draft) this.rows.push((this.draft = { role: 'assistant', parts: [] }));
    const last = this.draft.parts.at(-1);
    if (last?.type === type) last.text += delta;
    else this.draft.parts.push({ type, text: delta });
    touch(this.draft);
  }

  #add(message: Message): void {
    const isReply = message.role === 'assistant';
    if (this.rows.findLast((row) => row.id === message.id)) return isReply ? this.#discard() : undefined;
    // The site's listeners hold the same message.
    const row = { ...message, parts: message.parts.map((part) => ({ ...part })) };
    if (isReply && this.draft) {
      touch(Object.assign(this.draft, row));
      this.draft = undefined;
    } else this.rows.push(row);
  }
}
