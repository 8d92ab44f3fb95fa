import type {
  Agent,
  AgentEvent,
  AgentFiles,
  Message,
  Skill,
  SkillInstall,
  SkillProgress,
  SkillSource,
  Thread,
} from '../index.js';
import { messageOf } from '../protocol/errors.js';
import { Composer } from './composer.js';
import { Conversation } from './conversation.js';
import type { Lazy } from './lazy.js';
import type { Row } from './log.js';

/** The least time between two counts of an install. */
const COUNT_MS = 100;

/** A page that lies over the conversation. */
export type PanelName = 'threads' | 'files' | 'skills' | 'memory' | 'settings';

/** What a visit needs of the element. */
interface Host {
  /** Tells this chat from others on the page, in the agent's preferences. */
  id: string;
  lazy: Lazy;
  redraw(): void;
  /** Scrolls the transcript to its end. */
  follow(): void;
  emit(type: string, detail: unknown): void;
  /** Ends this visit and begins another. */
  restart(): void;
}

/** All that the chat holds of one agent, and so of one user. Dropping it leaves nothing of theirs. */
export class Visit {
  readonly agent: Agent;
  readonly composer = new Composer(this);
  conversation?: Conversation;
  panel?: PanelName;
  /** The file being previewed, over any panel. */
  file?: string;
  /** The message being edited. */
  editing?: Row;
  /** How an install stands, or what is wrong with the site's skills. */
  notice?: SkillProgress | SkillInstall | Pick<SkillInstall, 'diagnostics'> | string;
  skills: Skill[] = [];
  key: Awaited<ReturnType<Agent['key']['status']>> = 'unneeded';
  /** Grows whenever the agent's threads, files or skills change. */
  changes = 0;

  readonly #host: Host;
  #threadId?: string;
  #failures = '[]';
  #subscriptions: (() => void)[] = [];

  constructor(agent: Agent, host: Host) {
    this.agent = agent;
    this.#host = host;
  }

  readonly redraw = (): void => this.#host.redraw();

  /** The agent's files, with the open thread's `/tmp`. */
  get files(): AgentFiles {
    return (this.conversation?.thread ?? this.agent).files;
  }

  /** Changes what is shown. */
  set(state: Partial<Pick<Visit, 'panel' | 'file' | 'editing' | 'notice' | 'skills' | 'key' | 'changes'>>): void {
    Object.assign(this, state);
    this.redraw();
  }

  /** Starts listening, on the thread that was open before, or else on `threadId`, or else on the one that the user had last. */
  connect(threadId?: string): void {
    if (this.conversation) return;
    const { agent } = this;
    this.#subscriptions = [
      agent.onChange(({ type }) => {
        // Not at once, or the next visit would subscribe in time to hear this very change.
        if (type === 'cleared') return queueMicrotask(() => this.#host.restart());
        if (type === 'threads' && !this.conversation?.busy) void this.conversation?.recount();
        this.changes++;
        if (this.panel || this.file) this.redraw();
      }),
      agent.skills.subscribe(() => void this.#readSkills()),
    ];
    this.#open(this.#threadId ?? threadId);
    void this.#readSkills();
    void this.checkKey();
  }

  disconnect(): void {
    for (const unsubscribe of this.#subscriptions.splice(0)) unsubscribe();
    this.conversation?.close();
    this.conversation = undefined;
  }

  /** Shows another thread, or a new one, and makes it the one to come back to. */
  show(threadId = this.agent.thread().id): void {
    this.#remember(this.#threadKey, threadId);
    this.#threadId = threadId;
    this.composer.load('');
    this.set({ panel: undefined, file: undefined, editing: undefined });
    if (this.conversation) this.#open(threadId);
  }

  /** Erases a thread with its draft. If it is the open one, an empty one takes its place. */
  async deleteThread(id: string): Promise<void> {
    await this.agent.thread(id).delete();
    this.#remember(this.#draftKey(id));
    if (id !== this.#threadId) return;
    const { panel } = this;
    this.show();
    this.set({ panel });
  }

  showFile(file: string): void {
    this.set({ file });
  }

  /** A message that cannot be stored goes to the message field. */
  async send(text: string, files: File[] = []): Promise<void> {
    this.#host.follow();
    this.set({ notice: undefined, panel: undefined, file: undefined });
    if (this.#threadId) this.#remember(this.#threadKey, this.#threadId);
    const { conversation, composer } = this;
    // The stored draft is now either sent, or what the field still holds, which belongs to this thread.
    const stored = (isFirst: boolean) => {
      this.#remember(this.#draftKey(isFirst ? '' : conversation!.thread!.id));
      if (composer.text) this.saveDraft(composer.text);
    };
    if (!(await conversation?.send(text, files, stored))) composer.restore(text, files);
  }

  /** Stores the unsent text with its thread. */
  saveDraft(text: string): void {
    const { conversation } = this;
    if (!conversation || conversation.status === 'loading') return;
    const isEmpty = conversation.status === 'new' && !conversation.busy;
    this.#remember(this.#draftKey(isEmpty ? '' : this.#threadId), text || undefined);
  }

  /** Installs skills and shows how it goes. Call it during the `drop` event. Gives whether any was added. */
  async install(source: SkillSource): Promise<boolean> {
    this.set({ notice: { done: 0, total: 0 } });
    let found = 0;
    let due = 0;
    const onProgress = ({ done, total }: SkillProgress) => {
      // Until the total is known, each stage counts from zero.
      found = Math.max(found, done);
      if (Date.now() < due) return;
      due = Date.now() + COUNT_MS;
      this.set({ notice: { done: total ? done : found, total } });
    };
    const notice = await this.agent.skills.add(source, { onProgress }).catch(messageOf);
    due = Infinity;
    this.set({ notice });
    if (typeof notice === 'string') return false;
    if (this.conversation) this.#host.emit('deeptab-skills', notice);
    return notice.added.length > 0;
  }

  async checkKey(): Promise<void> {
    this.set({ key: (await this.agent.key.status().catch(ignore)) ?? 'unneeded' });
  }

  get #threadKey(): string {
    return `chat.thread:${this.#host.id}`;
  }

  /** Empty threads are in no list, so they share a draft. */
  #draftKey(threadId = ''): string {
    return `chat.draft:${this.#host.id}:${threadId}`;
  }

  #remember(key: string, value?: string): void {
    this.agent.preferences.set(key, value).catch(ignore);
  }

  async #recall(key: string): Promise<string | undefined> {
    const value = await this.agent.preferences.get(key);
    return typeof value === 'string' ? value : undefined;
  }

  #open(threadId?: string): void {
    const { agent } = this;
    const find = async () =>
      agent.thread(threadId ?? (await this.#recall(this.#threadKey)) ?? (await agent.threads())[0]?.id);
    const prepare = async ({ id }: Thread, messages: Message[]) => {
      if (this.conversation !== conversation) return;
      this.#threadId = id;
      const hasCalls = messages.some(({ parts }) => parts.some(({ type }) => type === 'tool' || type === 'file'));
      const key = this.#draftKey(messages.length ? id : '');
      const [draft] = await Promise.all([this.#recall(key), hasCalls && this.#host.lazy.load('activity')]);
      if (this.conversation !== conversation) return;
      if (this.composer.text) this.#remember(key, this.composer.text);
      else if (draft) this.composer.load(draft);
      this.#host.emit('deeptab-thread', { id });
    };
    const heard = (event: AgentEvent) => {
      // The site, or another tab, may have changed the key.
      if (event.type === 'start' || event.type === 'error') void this.checkKey();
      this.#host.emit('deeptab-event', event);
    };
    this.conversation?.close();
    const conversation: Conversation = new Conversation(find, { changed: this.redraw, heard, prepare });
    this.conversation = conversation;
    this.#host.follow();
  }

  /** Also tells, once, of the site's skills that did not load. */
  async #readSkills(): Promise<void> {
    const { skills } = this.agent;
    const [all, diagnostics] = (await Promise.all([skills.list(), skills.failures()]).catch(ignore)) ?? [[], []];
    this.set({ skills: all, changes: this.changes + 1 });
    const failures = JSON.stringify(diagnostics);
    if (failures !== this.#failures && diagnostics.length) this.set({ notice: this.notice ?? { diagnostics } });
    this.#failures = failures;
  }
}

/** A worker or a store that fails these lesser calls also fails the conversation's, which show the cause. */
function ignore(): undefined {}
