import { deferred } from '../protocol/async.js';
import { NO_USAGE, textBlock } from '../protocol/content.js';
import type { Ending } from '../protocol/entries.js';
import { toFailure } from '../protocol/errors.js';
import type { AgentEvent } from '../protocol/events.js';
import type { RunResult, ThreadState } from '../protocol/thread.js';
import { Approvals } from './approvals.js';
import { TASKS_STOPPED } from './background.js';
import { checkInput } from './clearance.js';
import { closeCalls } from './gate.js';
import type { Journal } from './journal.js';
import { runLoop } from './loop.js';
import type { Run, Session } from './session.js';
import { summarise } from './state.js';
import type { Prepared, Workplace } from './threads.js';
import { toMessage } from './transcript.js';

/** Drives one run of a thread whose lock this tab holds, for everyone who joins it. */
export class Driver {
  readonly journal: Journal;
  readonly approvals: Approvals;
  /** Whether a message can still join the run. */
  running = false;
  /** Resolves when the run, if one was started, is over and stored. */
  finished: Promise<void> = Promise.resolve();
  readonly #session: Session;
  readonly #abort = new AbortController();
  readonly #result = deferred<RunResult>();
  readonly #publish: Workplace['publish'];
  #runs: number[] = [];

  constructor({ profile, surroundings, publish }: Workplace, journal: Journal) {
    const emit = (event: AgentEvent) => publish({ thread: journal.id, runs: this.#runs, events: [event] });
    this.journal = journal;
    this.approvals = new Approvals(journal, emit, (name, input) => {
      const tool = profile.tools.get(name);
      return tool && checkInput(this.#session, tool, input);
    });
    this.#publish = publish;
    const run = {
      ...surroundings(journal.id),
      root: journal,
      approvals: this.approvals,
      working: [],
      acting: new Map(),
    };
    this.#session = { run, profile, journal, emit, signal: this.#abort.signal, depth: 0, background: new Map() };
  }

  liveState(): ThreadState | undefined {
    if (!this.running) return undefined;
    const stored = summarise(this.journal.state);
    const approvals = new Map(
      [...stored.approvals, ...this.approvals.raised()].map((approval) => [approval.callId, approval]),
    );
    return { ...stored, status: 'running', approvals: [...approvals.values()] };
  }

  /** Stores the message, if there is one, and starts the run unless it is under way. */
  async join(
    runId: number,
    message?: Prepared,
    checkOutput?: Run['checkOutput'],
  ): Promise<{ result: Promise<RunResult> }> {
    const { journal } = this;
    const { emit, run } = this.#session;
    const joining = this.running;
    const { ending } = journal.state;
    if (!message && (!journal.last || ending?.status === 'done'))
      return { result: Promise.resolve(this.#resultOfEnding()) };

    run.checkOutput = checkOutput ?? run.checkOutput;
    this.#runs = [...this.#runs, runId];
    if (joining && !message) {
      const events = this.approvals.raised().map((approval): AgentEvent => ({ type: 'approval', ...approval }));
      this.#publish({ thread: journal.id, runs: [runId], events, runsOnly: true });
    }
    if (message) {
      const { entry, again } = message;
      const { skill } = entry.effects ?? {};
      if (
        again &&
        journal.state.skills.some(({ name, version }) => name === skill?.name && version === skill.version)
      ) {
        entry.content = again;
      }
      const seq = await journal.post(entry);
      if (!joining) emit({ type: 'start' });
      emit({ type: 'message', message: toMessage(entry, seq)! });
      if (skill) emit({ type: 'skill', name: skill.name });
    } else if (!joining) {
      if (ending) journal.add({ type: 'resume' });
      emit({ type: 'start' });
    }
    if (!joining) {
      this.running = true;
      this.finished = this.#run();
    }
    return { result: this.#result.promise };
  }

  /** Also ends a run that a reload cut off or a limit paused. */
  async stop(): Promise<void> {
    const { ending, tasks } = this.journal.state;
    const idle = !this.running && !this.#runs.length;
    this.running = false;
    this.#abort.abort();
    if (idle && this.journal.last && (!ending || tasks.length)) this.finished = this.#run();
    await this.finished;
  }

  async #run(): Promise<void> {
    const { journal } = this;
    const { signal, emit } = this.#session;
    const end = (ending: Ending) => {
      this.running = false;
      if (journal.state.tasks.length && ending.status !== 'limit') {
        journal.add({
          type: 'note',
          content: [textBlock(TASKS_STOPPED)],
        });
      }
      journal.add({ type: 'end', ending });
    };
    try {
      try {
        await runLoop(this.#session, end);
      } catch (error) {
        if (!signal.aborted) throw error;
        await journal.flush();
        closeCalls(this.#session, 'Not run: the user stopped the run.');
        end({ status: 'stopped' });
      }
      await journal.flush();
      const result = this.#resultOfEnding();
      emit({ type: 'end', result });
      this.#result.resolve(result);
    } catch (thrown) {
      this.running = false;
      const error = toFailure(thrown);
      // If storage is what failed, the log stays unfinished, and resumes like one that a reload cut off.
      await journal.post({ type: 'end', ending: { status: 'failed', error } }).catch(() => {});
      emit({ type: 'error', error });
      this.#result.reject(thrown);
    }
  }

  #resultOfEnding(): RunResult {
    const { ending } = this.journal.state;
    return ending && ending.status !== 'failed' ? ending : { status: 'done', text: '', usage: NO_USAGE };
  }
}
