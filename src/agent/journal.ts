import { abortable, deferred } from '../protocol/async.js';
import type { Entry } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import type { Alongside, Database } from '../store/database.js';
import { appendEntries, readEpoch } from '../store/logs.js';
import { apply, emptyState, summarise, type State } from './state.js';

/** The longest that entries which nobody waits for are gathered into one commit. */
const GATHER_MS = 25;
/** For how long a commit proves that no other tab has taken the log. A tab takes it only after a longer silence. */
const PROOF_MS = 2000;

/**
 * A log, open for writing, and the state that it folds to.
 * An append changes the state at once and is committed behind it, together with the others made in the meantime.
 * So the loop waits for storage only where it must. Once a commit fails, every later append throws.
 */
export class Journal {
  readonly id: string;
  readonly state: State = emptyState();
  /** The number of the latest entry. */
  last: number;
  /** Called when a commit fails. */
  onFailure?: () => void;
  readonly #db: Database;
  #batch: Entry[] = [];
  #committed: Promise<void> = Promise.resolve();
  /** When the latest commit that succeeded began. */
  #provenAt = 0;
  #failure?: { error: unknown };
  /** Set while an entry waits on a file write. */
  #held?: Promise<void>;
  #next = deferred();
  /** Lets the latest batch commit. */
  #due = deferred();

  private constructor(db: Database, id: string, first: number, entries: Entry[]) {
    this.#db = db;
    this.id = id;
    this.last = first - 1;
    for (const entry of entries) apply(this.state, entry, ++this.last);
  }

  static async open(db: Database, id: string): Promise<Journal> {
    const { first, entries } = await readEpoch(db, id);
    return new Journal(db, id, first, entries);
  }

  /** For the agent that owns the log. Entries added without an `await` between them commit together. Returns the number. */
  add(entry: Entry): number {
    if (this.#failure) throw this.#failure.error;
    if (this.#batch.push(entry) === 1) this.#schedule();
    this.#apply(entry);
    return this.last;
  }

  /** For anyone else, such as the user or a subagent: waits for its turn, then for the commit. Returns the number. */
  async post(entry: Entry): Promise<number> {
    while (this.#held) await this.#held;
    const seq = this.add(entry);
    await this.#commitNow();
    return seq;
  }

  /** Adds `entry` only if `write` succeeds: in the same transaction, if `write` passes its argument to the built-in store. */
  async addWith(entry: Entry, write: (alongside: Alongside) => Promise<void>, signal: AbortSignal): Promise<void> {
    const turn = deferred();
    this.#held = turn.promise;
    try {
      await this.#commitNow();
      let stored = false;
      const writing = write(async (tx) => {
        signal.throwIfAborted();
        stored = true;
        const after = { ...this.state, calls: this.state.calls.map((call) => ({ ...call })) };
        apply(after, entry, this.last + 1);
        await appendEntries(tx, this.id, this.last, [entry], summarise(after));
      });
      // A site's backend may never answer. Only a transaction that has the entry must be waited for.
      await abortable(writing, signal).catch((error) => (stored ? writing : Promise.reject(error)));
      if (stored) this.#apply(entry);
      else this.add(entry);
    } finally {
      this.#held = undefined;
      turn.resolve();
    }
  }

  /** Resolves when everything so far is stored. */
  async flush(): Promise<void> {
    while (this.#held) await this.#held;
    await this.#commitNow();
  }

  /** Starts committing what has been added, without waiting for it. */
  hurry(): void {
    this.#due.resolve();
  }

  /** Like `hurry`, but if this tab may have been frozen it waits, and throws if another tab has written since. */
  async confirm(): Promise<void> {
    if (Date.now() - this.#provenAt < PROOF_MS) return this.hurry();
    if (!this.#batch.length) this.#schedule();
    await this.#commitNow();
  }

  /** Stores what has been added, and takes no more. */
  close(): Promise<void> {
    this.#failure ??= { error: new AgentError('closed', 'The agent was closed.') };
    return this.flush();
  }

  /** Resolves at the next entry. */
  changed(): Promise<void> {
    return this.#next.promise;
  }

  #schedule(): void {
    const due = (this.#due = deferred());
    const timer = setTimeout(due.resolve, GATHER_MS);
    this.#committed = this.#committed
      .then(() => due.promise)
      .then(() => {
        clearTimeout(timer);
        return this.#commit();
      });
    this.#committed.catch((error: unknown) => {
      this.#failure = { error };
      this.onFailure?.();
    });
  }

  #commitNow(): Promise<void> {
    this.hurry();
    return this.#committed;
  }

  #apply(entry: Entry): void {
    apply(this.state, entry, ++this.last);
    this.#next.resolve();
    this.#next = deferred();
  }

  async #commit(): Promise<void> {
    const began = Date.now();
    const entries = this.#batch;
    const last = this.last - entries.length;
    const summary = summarise(this.state);
    this.#batch = [];
    await this.#db.write(['logs', 'entries'], (tx) => appendEntries(tx, this.id, last, entries, summary));
    this.#provenAt = began;
  }
}
