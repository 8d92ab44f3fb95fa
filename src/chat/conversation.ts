import type { Agent, Thread } from '../page/api.js';
import { toFailure, type Failure } from '../protocol/errors.js';
import type { AgentEvent } from '../protocol/events.js';
import type { Approval, Decision, Message, Part, ThreadState, Todo } from '../protocol/thread.js';

const PAGE = 50;

/** A row of the transcript. `parts` is replaced on each change, and the row stays when its reply is finished. */
export interface Row {
  id?: string;
  role: Message['role'];
  parts: Part[];
}

/** A message that the agent has not stored yet. */
interface Outgoing extends Row {
  text: string;
}

/** What the chat knows of one thread: the end of its transcript and where it stands, kept current by its events. */
export class Conversation {
  thread?: Thread;
  status: ThreadState['status'] | 'loading' = 'loading';
  rows: Row[] = [];
  outbox: Outgoing[] = [];
  hasEarlier = false;
  todos: Todo[] = [];
  approvals: Approval[] = [];
  detail?: string;
  error?: Failure;
  /** Why the model request is being sent again. */
  retrying?: Failure;
  /** The reply being written. It is also in `rows`. */
  draft?: Row;

  readonly #agent: Agent;
  readonly #changed: (event?: AgentEvent) => void;
  #threadId?: string;
  #opened: Promise<boolean>;
  #unsubscribe?: () => void;
  #closed = false;
  #paging = false;
  #heard = false;

  /** With no `threadId` it opens the thread that this agent's user had last. */
  constructor(agent: Agent, threadId: string | undefined, changed: (event?: AgentEvent) => void) {
    this.#agent = agent;
    this.#threadId = threadId;
    this.#changed = changed;
    this.#opened = this.#open();
  }

  /** Stops listening. A run goes on. */
  close(): void {
    this.#closed = true;
    this.#unsubscribe?.();
  }

  /** Whether the agent is at work, or about to be. */
  get busy(): boolean {
    return this.status === 'running' || this.outbox.length > 0;
  }

  /** Gives whether the message was stored, once its run is over. */
  async send(text: string, files: File[]): Promise<boolean> {
    const parts = files.map((file): Part => ({ type: 'file', path: file.name }));
    const message: Outgoing = { role: 'user', parts: [{ type: 'text', text }, ...parts], text };
    this.outbox.push(message);
    this.error = undefined;
    this.#changed();
    try {
      if (await this.#ready()) {
        await this.thread!.send(text, { files }).result;
        return true;
      }
    } catch (error) {
      if (this.outbox.includes(message)) this.#report(error);
      else this.#fail(error);
    }
    // Once closed it hears of nothing, so it cannot tell.
    const stored = this.#closed || !this.outbox.includes(message);
    this.outbox = this.outbox.filter((other) => other !== message);
    this.#changed();
    return stored;
  }

  /** Goes on after a failure, a stop or a limit. */
  async resume(): Promise<void> {
    if ((await this.#opened) && this.error?.code !== 'thread_busy') return this.#resume();
    this.#opened = this.#open();
  }

  stop(): void {
    this.thread?.stop().catch((error) => this.#report(error));
  }

  decide(callId: string, decision: Decision): void {
    const approval = this.approvals.find((each) => each.callId === callId);
    if (!approval) return;
    this.#settle(callId);
    this.#changed();
    this.thread?.decide(callId, decision).catch((error) => {
      if (this.status === 'running') this.approvals.push(approval);
      this.#report(error);
    });
  }

  async loadEarlier(): Promise<void> {
    if (this.#paging || !this.hasEarlier) return;
    this.#paging = true;
    try {
      this.#prepend(await this.thread!.messages({ before: this.rows[0]?.id, limit: PAGE + 1 }));
      this.#changed();
    } catch (error) {
      this.#report(error);
    }
    this.#paging = false;
  }

  #prepend(page: Message[]): void {
    this.hasEarlier = page.length > PAGE;
    this.rows = [...page.slice(-PAGE), ...this.rows];
  }

  /** Opens the thread again if that failed before. */
  #ready(): Promise<boolean> {
    return (this.#opened = this.#opened.then((open) => open || this.#open()));
  }

  async #open(): Promise<boolean> {
    try {
      this.#threadId ??= (await this.#agent.threads())[0]?.id;
      if (this.#closed && !this.outbox.length) return false;
      const thread = (this.thread = this.#agent.thread(this.#threadId));
      this.#threadId = thread.id;
      this.#unsubscribe?.();
      let early: AgentEvent[] | undefined = [];
      if (!this.#closed) this.#unsubscribe = thread.subscribe((event) => (early ? early.push(event) : this.#on(event)));
      const [page, state] = await Promise.all([thread.messages({ limit: PAGE + 1 }), thread.state()]);
      this.rows = [];
      this.#prepend(page);
      this.status = state.status;
      this.todos = state.todos;
      this.approvals = state.approvals;
      this.detail = state.detail;
      this.error = state.error;
      early.forEach((event) => this.#on(event));
      early = undefined;
      if (this.status === 'unfinished' && !this.#closed) void this.#resume();
      this.#changed();
      return true;
    } catch (error) {
      this.#unsubscribe?.();
      this.#fail(error);
      return false;
    }
  }

  async #resume(): Promise<void> {
    this.#begin();
    this.#changed();
    this.#heard = false;
    try {
      await this.thread!.resume().result;
      // No event means that another tab finished the run.
      if (!this.#heard && !this.#closed) this.#opened = this.#open();
    } catch (error) {
      this.#fail(error);
    }
  }

  #begin(): void {
    this.status = 'running';
    this.error = this.detail = undefined;
  }

  #end(status: ThreadState['status']): void {
    this.status = status;
    this.approvals = [];
    this.retrying = undefined;
    this.#discard();
  }

  #fail(error: unknown): void {
    this.#end('failed');
    this.#report(error);
  }

  #report(error: unknown): void {
    this.error = toFailure(error);
    this.#changed();
  }

  #discard(): void {
    if (this.draft) this.rows = this.rows.filter((row) => row !== this.draft);
    this.draft = undefined;
  }

  #settle(callId: string): void {
    this.approvals = this.approvals.filter((approval) => approval.callId !== callId);
  }

  #on(event: AgentEvent): void {
    this.#heard = true;
    if (event.type === 'approval' || event.type === 'decision' || event.type === 'tool_result') {
      this.#settle(event.callId);
      if (event.type === 'approval') this.approvals.push(event);
    }
    if (!event.parentCallId) this.#apply(event);
    this.#changed(event);
  }

  #apply(event: AgentEvent): void {
    switch (event.type) {
      case 'start':
        return this.#begin();
      case 'text':
      case 'thinking':
        return this.#extend(event.type, event.delta);
      case 'discard':
        return this.#discard();
      case 'message':
        return this.#add(event.message);
      case 'tool_result': {
        const isCall = (part: Part) => part.type === 'tool' && part.callId === event.callId;
        const row = this.rows.findLast(({ parts }) => parts.some(isCall));
        if (row) row.parts = row.parts.map((part) => (isCall(part) ? { ...part, result: event } : part));
        return;
      }
      case 'todos':
        this.todos = event.todos;
        return;
      case 'retry':
        this.retrying = event.error;
        return;
      case 'end':
        this.detail = event.result.detail;
        return this.#end(event.result.status);
      case 'error':
        this.error = event.error;
        return this.#end('failed');
    }
  }

  #extend(type: 'text' | 'thinking', delta: string): void {
    this.retrying = undefined;
    if (!this.draft) this.rows.push((this.draft = { role: 'assistant', parts: [] }));
    const { parts } = this.draft;
    const last = parts.at(-1);
    this.draft.parts =
      last?.type === type ? parts.with(-1, { type, text: last.text + delta }) : [...parts, { type, text: delta }];
  }

  #add({ id, role, text, parts }: Message): void {
    if (this.rows.findLast((row) => row.id === id)) return role === 'assistant' ? this.#discard() : undefined;
    const sent = this.outbox.find((message) => message.text === text);
    if (role === 'user') this.outbox = this.outbox.filter((message) => message !== sent);
    else this.retrying = undefined;
    if (role === 'assistant' && this.draft) {
      Object.assign(this.draft, { id, parts });
      this.draft = undefined;
    } else this.rows.push({ id, role, parts });
  }
}
