import { NO_USAGE, textBlock, type Content } from '../protocol/content.js';
import type { Ending, Entry } from '../protocol/entries.js';
import { toFailure } from '../protocol/errors.js';
import type { AgentEvent } from '../protocol/events.js';
import type { Verdict } from '../protocol/rpc.js';
import type { RunResult } from '../protocol/thread.js';
import type { Summary } from '../store/database.js';
import { Acting } from './acting.js';
import { Approvals } from './approvals.js';
import { TASKS_STOPPED } from './background.js';
import { checkInput } from './clearance.js';
import { closeCalls } from './gate.js';
import type { Journal } from './journal.js';
import { runLoop } from './loop.js';
import type { Profile, Run, Session } from './session.js';
import { summarise } from './state.js';
import { toMessage } from './transcript.js';

/** A message, ready to store. */
export interface Prepared {
  entry: Extract<Entry, { type: 'user' }>;
  /** The content to use instead, if the skill that the message starts is in context already. */
  again?: Content;
}

/** What a tab can want of a thread's driver. `look` only has it store what it has in hand. */
export type Command = { type: 'send'; message: Prepared } | ({ type: 'decide' } & Verdict) | { type: 'stop' | 'look' };

/** The parts of a thread's run that do not depend on its log. */
export type Surroundings = Omit<Run, 'root' | 'approvals' | 'working' | 'acting'>;

/** Drives one run of a thread whose lock this tab holds. */
export class Driver {
  readonly journal: Journal;
  /** Whether a message can still join the run. */
  running = false;
  /** Resolves when the run, if one was started, is over or left, and stored. */
  finished: Promise<void> = Promise.resolve();
  /** The tab that is to take the run over. */
  heir?: string;
  readonly #session: Session;
  readonly #acting = new Acting();
  readonly #abort = new AbortController();
  #state: 'new' | 'started' | 'left' = 'new';

  constructor(profile: Profile, surroundings: Surroundings, journal: Journal, emit: Session['emit']) {
    this.journal = journal;
    // A run that waits, as for an approval, would never learn that its log takes no more.
    journal.onFailure = () => this.#abort.abort();
    const approvals = new Approvals(journal, emit, (name, input) => {
      const tool = profile.tools.get(name);
      return tool && checkInput(this.#session, tool, input);
    });
    const run = { ...surroundings, root: journal, approvals, working: [], acting: this.#acting };
    this.#session = { run, profile, journal, emit, signal: this.#abort.signal, depth: 0, background: new Map() };
  }

  summary(): Summary {
    const stored = summarise(this.journal.state);
    if (!this.running) return stored;
    const raised = [...stored.approvals, ...this.#session.run.approvals.raised()];
    return { ...stored, status: 'running', approvals: [...new Map(raised.map((one) => [one.callId, one])).values()] };
  }

  /** Stores a message, then starts the run unless it is under way. `stored` is called before the first event. */
  async send({ entry, again }: Prepared, stored?: () => void): Promise<void> {
    const { journal, emit } = this.#session;
    if (journal.state.sent.includes(entry.nonce!)) {
      // The state is ahead of the log, so the first try may yet fail.
      await journal.flush();
      stored?.();
      return void this.resume(false);
    }
    const { skill } = entry.effects ?? {};
    if (again && journal.state.skills.some(({ name, version }) => name === skill?.name && version === skill.version))
      entry.content = again;
    const seq = await journal.post(entry);
    stored?.();
    const message = toMessage(entry, seq)!;
    const starting = this.#state === 'new';
    if (starting) emit({ type: 'start' });
    emit({ type: 'message', message });
    if (!starting && journal.state.waiting.includes(seq)) emit({ type: 'waiting', message });
    if (skill) emit({ type: 'skill', name: skill.name });
    if (starting) this.#start();
  }

  /** Goes on with an unfinished run and, with `again`, one that ended short. Else it gives the last run's last event. */
  resume(again: boolean): AgentEvent | undefined {
    const { journal, emit } = this.#session;
    const { ending } = journal.state;
    if (this.#state !== 'new') return undefined;
    if (!journal.last || (ending && (!again || ending.status === 'done'))) return this.#lastEvent();
    if (ending) journal.add({ type: 'resume' });
    emit({ type: 'start' });
    this.#start();
    return undefined;
  }

  /** A call that is approved from the tab `heir` waits to be run there, unless running code here needs it. */
  async decide(verdict: Verdict, heir?: string): Promise<void> {
    if (this.journal.state.sent.includes(verdict.nonce)) return this.journal.flush();
    await this.#session.run.approvals.decide(
      verdict,
      ({ fleeting, approval }) => !heir || !!fleeting || this.#acting.holds(approval.callId),
    );
  }

  /** Also ends a run that a reload cut off or a limit paused. */
  async stop(): Promise<void> {
    const { ending, tasks } = this.journal.state;
    this.#abort.abort();
    if (this.#state === 'new' && this.journal.last && (!ending || tasks.length)) this.#start();
    this.running = false;
    await this.finished;
  }

  /** Leaves the run to the heir as soon as that loses nothing. */
  handOver(): void {
    this.#acting.whenIdle(() => this.leave());
  }

  /** Lets go of the run now. It stays unfinished, as after a reload. */
  leave(): void {
    if (!this.running) return;
    this.#state = 'left';
    this.running = false;
    this.#abort.abort();
  }

  #start(): void {
    this.#state = 'started';
    this.running = true;
    this.finished = this.#run();
  }

  async #run(): Promise<void> {
    const { journal, signal, emit } = this.#session;
    const end = (ending: Ending) => {
      this.running = false;
      if (journal.state.tasks.length && ending.status !== 'limit')
        journal.add({ type: 'note', content: [textBlock(TASKS_STOPPED)] });
      journal.add({ type: 'end', ending });
    };
    try {
      try {
        await runLoop(this.#session, end);
      } catch (error) {
        if (!signal.aborted) throw error;
        await journal.flush();
        if (this.#state === 'left') return;
        closeCalls(this.#session, 'Not run: the user stopped the run.');
        end({ status: 'stopped' });
      }
      await journal.flush();
      emit(this.#lastEvent());
    } catch (thrown) {
      this.running = false;
      const error = toFailure(thrown);
      // Another tab has written to the log, so the run is that tab's now.
      if (error.code === 'thread_busy' || this.#state === 'left') return;
      // If storage is what failed, the log stays unfinished, and resumes like one that a reload cut off.
      await journal.post({ type: 'end', ending: { status: 'failed', error } }).catch(() => {});
      emit({ type: 'error', error });
    }
  }

  #lastEvent(): AgentEvent {
    const { ending } = this.journal.state;
    if (ending?.status === 'failed') return { type: 'error', error: ending.error };
    const nothing: RunResult = { status: 'done', text: '', usage: NO_USAGE };
    return { type: 'end', result: ending ?? nothing };
  }
}
