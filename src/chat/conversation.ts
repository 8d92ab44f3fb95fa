import type { AgentEvent, Approval, Decision, Failure, Message, Part, Thread, ThreadState, Todo } from '../index.js';
import { toFailure } from '../protocol/errors.js';
import { Log, type Row } from './log.js';
import { Pacer } from './pacer.js';

const PAGE = 50;

/** A message on its way to the transcript. It has an id once the agent has stored it. */
interface Outgoing extends Row {
  text: string;
  /** It is stored, and the model gets it at its next step. */
  waits?: true;
}

/** Whom a conversation works for. */
interface Listener {
  changed(): void;
  /** Gets each event as it arrives, which can be before it is drawn. */
  heard(event: AgentEvent): void;
  /** Is awaited before a thread is first shown. */
  prepare(thread: Thread, messages: Message[]): Promise<unknown>;
}

/** What the chat knows of one thread: the end of its transcript and where it stands, kept current by its events. */
export class Conversation {
  thread?: Thread;
  status: ThreadState['status'] | 'loading' = 'loading';
  log = new Log();
  outbox: Outgoing[] = [];
  hasEarlier = false;
  todos: Todo[] = [];
  approvals: Approval[] = [];
  /** The skill that the agent loaded last in this run. */
  skill?: string;
  use?: Pick<ThreadState, 'usage' | 'context'>;
  detail?: string;
  error?: Failure;
  /** Why no reply is coming just now. */
  delay?: Extract<AgentEvent, { type: 'retry' | 'compaction' }>;
  /** The reply that ended a run while this was watching. */
  finished?: Row;

  readonly #find: () => Promise<Thread>;
  readonly #listener: Listener;
  #opened: Promise<boolean>;
  #unsubscribe?: () => void;
  #closed = false;
  #paging = false;
  /** How many counts have been asked for since the one under way began. */
  #counts = 0;
  #heard = false;

  constructor(find: () => Promise<Thread>, listener: Listener) {
    this.#find = find;
    this.#listener = listener;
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

  /** Gives whether the message was stored, once its run is over. `onStored` is told whether it began the thread. */
  async send(text: string, files: File[], onStored: (isFirst: boolean) => void): Promise<boolean> {
    const parts = files.map((file): Part => ({ type: 'file', path: file.name }));
    const message: Outgoing = { role: 'user', parts: [{ type: 'text', text }, ...parts], text };
    let stored = false;
    this.outbox.push(message);
    this.error = undefined;
    this.#listener.changed();
    try {
      // A thread that failed to open is tried again.
      if (await (this.#opened = this.#opened.then((open) => open || this.#open()))) {
        const isFirst = this.status === 'new';
        const run = this.thread!.send(text, { files });
        // A run has events only once its message is stored, and gives them even if this has been closed.
        await run[Symbol.asyncIterator]().next();
        stored = true;
        onStored(isFirst);
        await run.result;
        return true;
      }
    } catch (error) {
      if (stored) this.#fail(error);
      else this.report(error);
    }
    this.outbox = this.outbox.filter((other) => other !== message);
    this.#listener.changed();
    return stored;
  }

  /** Goes on after a failure, a stop or a limit. */
  async resume(): Promise<void> {
    if (await this.#opened) return this.#resume();
    this.#opened = this.#open();
  }

  stop(): void {
    this.#opened.then(() => this.thread?.stop()).catch((error) => this.report(error));
  }

  /** Rejects if the decision is refused, and the approval then stays. */
  async decide(callId: string, decision: Decision): Promise<void> {
    await this.thread!.decide(callId, decision);
    this.#settle(callId);
    this.#listener.changed();
  }

  async loadEarlier(): Promise<void> {
    if (this.#paging || !this.hasEarlier) return;
    this.#paging = true;
    try {
      this.#prepend(await this.thread!.messages({ before: this.log.rows[0]?.id, limit: PAGE + 1 }));
      this.#listener.changed();
    } catch (error) {
      this.report(error);
    }
    this.#paging = false;
  }

  /** Reads the thread's use of tokens again, and empties the view if the thread has been deleted. */
  async recount(): Promise<void> {
    if (!this.log.rows.length || this.#counts++) return;
    // Whatever made this fail is reported by the run, or by the next message.
    const state = await this.thread!.state().catch(() => {});
    const isStale = this.#counts > 1;
    this.#counts = 0;
    if (isStale) return this.recount();
    if (state?.status === 'new' && !this.#closed) this.#opened = this.#open();
    this.use = state ?? this.use;
    this.#listener.changed();
  }

  /** Shows a failure that leaves the run as it is. */
  report(error: unknown): void {
    this.error = toFailure(error);
    this.#listener.changed();
  }

  #prepend(page: Message[]): void {
    this.hasEarlier = page.length > PAGE;
    this.log.rows = [...page.slice(-PAGE), ...this.log.rows];
  }

  async #open(): Promise<boolean> {
    try {
      const thread = (this.thread ??= await this.#find());
      if (this.#closed) return true;
      const pacer = this.#listen(thread);
      const [page, state] = await Promise.all([thread.messages({ limit: PAGE + 1 }), thread.state()]);
      await this.#listener.prepare(thread, page);
      this.log = new Log();
      this.#prepend(page);
      this.outbox = this.outbox.filter(({ id }) => !id);
      if (state.status === 'running' || state.status === 'unfinished') state.waiting.forEach((one) => this.#hold(one));
      this.use = state;
      this.skill = this.log.latestCalls().findLast(({ tool }) => tool === 'activate_skill')?.input.name as string;
      ({ status: this.status, todos: this.todos, approvals: this.approvals, detail: this.detail } = state);
      this.error = state.error;
      if (this.#closed) return true;
      pacer.start();
      if (this.status === 'unfinished') void this.#resume();
      this.#listener.changed();
      return true;
    } catch (error) {
      this.#unsubscribe?.();
      this.#fail(error);
      return false;
    }
  }

  #listen(thread: Thread): Pacer {
    this.#unsubscribe?.();
    const pacer = new Pacer((events) => {
      for (const event of events) this.#on(event);
      if (events.length) this.#listener.changed();
    });
    const unsubscribe = thread.subscribe((event) => {
      this.#heard = true;
      if (event.type === 'message' && event.message.role === 'user' && !event.parentCallId) this.#stored(event.message);
      pacer.push(event);
      this.#listener.heard(event);
    });
    this.#unsubscribe = () => {
      unsubscribe();
      pacer.stop();
    };
    return pacer;
  }

  #stored(message: Message): void {
    const sent = this.outbox.find(({ id, text }) => !id && text === message.text);
    if (sent) sent.id = message.id;
  }

  async #resume(): Promise<void> {
    this.#begin();
    this.#listener.changed();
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
    this.error = this.detail = this.finished = undefined;
  }

  #end(status: ThreadState['status']): void {
    this.status = status;
    this.approvals = [];
    this.delay = this.skill = undefined;
    this.#deliver();
  }

  /** Keeps a message at the foot of the transcript until the model has it. */
  #hold(message: Message): void {
    this.log.rows = this.log.rows.filter(({ id }) => id !== message.id);
    this.outbox.splice(this.outbox.findLastIndex(({ waits }) => waits) + 1, 0, { ...message, waits: true });
  }

  #deliver(): void {
    this.log.rows.push(...this.outbox.filter(({ waits }) => waits));
    this.outbox = this.outbox.filter(({ waits }) => !waits);
  }

  /** For a run that fails with no event, as when the worker ends. */
  #fail(error: unknown): void {
    this.#end('failed');
    this.report(error);
  }

  #settle(callId: string): void {
    this.approvals = this.approvals.filter((approval) => approval.callId !== callId);
  }

  #on(event: AgentEvent): void {
    this.log.apply(event);
    if (event.type === 'approval' || event.type === 'decision' || event.type === 'tool_result') {
      this.#settle(event.callId);
      if (event.type === 'approval') this.approvals.push(event);
    }
    if (event.type === 'usage' || event.type === 'end') void this.recount();
    if (event.parentCallId) return;
    if (event.type === 'text' || event.type === 'thinking' || event.type === 'message' || event.type === 'compaction')
      this.delay = undefined;
    switch (event.type) {
      case 'start':
        return this.#begin();
      case 'message':
        this.outbox = this.outbox.filter(({ id }) => id !== event.message.id);
        return;
      case 'waiting':
        return this.#hold(event.message);
      case 'delivered':
        return this.#deliver();
      case 'todos':
        this.todos = event.todos;
        return;
      case 'skill':
        this.skill = event.name;
        return;
      case 'retry':
      case 'compaction':
        if (event.type === 'retry' || event.phase === 'start') this.delay = event;
        return;
      case 'end':
        this.detail = event.result.detail;
        if (event.result.status === 'done') this.finished = this.log.rows.at(-1);
        return this.#end(event.result.status);
      case 'error':
        this.error = event.error;
        return this.#end('failed');
    }
  }
}
