import type { Backend } from '../fs/backend.js';
import { deferred, queues } from '../protocol/async.js';
import { NO_USAGE, type Content } from '../protocol/content.js';
import type { Entry } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import type { EventBatch } from '../protocol/rpc.js';
import type { Decision, Message, RunResult, ThreadInfo, ThreadState } from '../protocol/thread.js';
import type { Database } from '../store/database.js';
import { withLock } from '../store/locks.js';
import { deleteLogs, listThreads, readRecord } from '../store/logs.js';
import { Driver } from './driver.js';
import type { fork } from './fork.js';
import { Journal } from './journal.js';
import type { Profile, Run } from './session.js';
import { readMessages } from './transcript.js';

/** How long to wait for another tab, or the page before a reload, to let go of a thread. */
const LOCK_WAIT = 3000;

/** What the threads of one agent share. */
export interface Workplace {
  db: Database;
  profile: Profile;
  /** The parts of a thread's run that do not depend on its log. */
  surroundings: (threadId: string) => Omit<Run, 'root' | 'approvals' | 'working' | 'acting'>;
  tmp: (threadId: string) => Backend;
  upkeep: () => Promise<{ fork: typeof fork }>;
  publish: (batch: EventBatch) => void;
}

/** A message, ready to store. */
export interface Prepared {
  entry: Extract<Entry, { type: 'user' }>;
  /** The content to use instead, if the skill that the message starts is in context already. */
  again?: Content;
}

/** The agent's threads. The commands for one thread take effect in the order given, with this tab as its one writer. */
export class Threads {
  readonly #place: Workplace;
  readonly #drivers = new Map<string, Driver>();
  readonly #inTurn = queues();

  constructor(place: Workplace) {
    this.#place = place;
  }

  list(): Promise<ThreadInfo[]> {
    return listThreads(this.#place.db);
  }

  /** Joins the thread's run, or starts one, after storing the message that `prepare` makes. */
  async run(
    id: string,
    runId: number,
    prepare?: () => Promise<Prepared>,
    checkOutput?: Run['checkOutput'],
  ): Promise<RunResult> {
    const { result } = await this.#inTurn(id, async () => {
      const message = await prepare?.();
      return this.#drive(id, (driver) => driver.join(runId, message, checkOutput));
    });
    return result;
  }

  decide(id: string, callId: string, decision: Decision): Promise<void> {
    return this.#inTurn(id, () => this.#drive(id, (driver) => driver.approvals.decide(callId, decision)));
  }

  stop(id: string): Promise<void> {
    return this.#inTurn(id, () => this.#drive(id, (driver) => driver.stop()));
  }

  async messages(id: string, page: { before?: string; limit?: number }): Promise<Message[]> {
    await this.#caughtUp(id);
    return readMessages(this.#place.db, id, page);
  }

  async state(id: string): Promise<ThreadState> {
    await this.#caughtUp(id);
    const stored = this.#drivers.get(id)?.liveState() ?? (await readRecord(this.#place.db, id))?.state;
    return stored ?? { status: 'new', todos: [], approvals: [], usage: NO_USAGE };
  }

  async fork(id: string, messageId: string, before: boolean, newId: string): Promise<void> {
    await this.#caughtUp(id);
    await (await this.#place.upkeep()).fork(this.#place, id, messageId, before, newId);
  }

  delete(id: string): Promise<void> {
    return this.#inTurn(id, async () => {
      await this.#drivers.get(id)?.stop();
      await this.#drive(id, () => this.#place.tmp(id).write([{ path: '/', data: null }], (tx) => deleteLogs(tx, id)));
    });
  }

  /** Stores what the runs have done so far. They stay unfinished, to be resumed. */
  async close(): Promise<void> {
    await Promise.allSettled(Array.from(this.#drivers.values(), ({ journal }) => journal.close()));
  }

  /** Waits until what this tab has been told so far is stored. */
  #caughtUp(id: string): Promise<unknown> {
    return this.#inTurn(id, async () => this.#drivers.get(id)?.journal.flush()).catch(() => {});
  }

  /** Calls `command` on the thread's running driver, or on a new one that lasts as long as the command and any run it starts. */
  async #drive<T>(id: string, command: (driver: Driver) => Promise<T>): Promise<T> {
    const current = this.#drivers.get(id);
    if (current?.running) return command(current);

    const { db } = this.#place;
    const outcome = deferred<T>();
    await current?.finished;
    const hold = async () => {
      const driver = new Driver(this.#place, await Journal.open(db, id));
      this.#drivers.set(id, driver);
      await command(driver).then(outcome.resolve, outcome.reject);
      await driver.finished;
      if (this.#drivers.get(id) === driver) this.#drivers.delete(id);
    };
    withLock(`${db.name}:thread:${id}`, hold, AbortSignal.timeout(LOCK_WAIT)).catch((error: Error) => {
      const busy = 'This thread is running in another tab. Use that tab, or wait until its run ends.';
      outcome.reject(
        error.name === 'TimeoutError' || error.name === 'AbortError' ? new AgentError('thread_busy', busy) : error,
      );
    });
    return outcome.promise;
  }
}
