import { deferred, queues, sleep } from '../protocol/async.js';
import { toFailure } from '../protocol/errors.js';
import type { AgentEvent } from '../protocol/events.js';
import type { EventBatch, Verdict } from '../protocol/rpc.js';
import type { RunResult } from '../protocol/thread.js';
import type { Database, Summary } from '../store/database.js';
import { Audience } from './audience.js';
import { Driver, type Command, type Prepared, type Surroundings } from './driver.js';
import { Journal } from './journal.js';
import type { Profile, Run } from './session.js';
import { BEAT_MS, Tabs, type Vacancy } from './tabs.js';

/** How long a tab has to load the page that the agent sent it to, before another takes its run. */
const RETURN_MS = 15_000;

/** What the threads of one agent share. */
export interface Workplace {
  db: Database;
  profile: Profile;
  surroundings: (threadId: string) => Surroundings;
  publish: (batch: EventBatch) => void;
}

const NOBODY: number[] = [];

/**
 * The runs of an agent's threads. The commands for one thread take effect in the order given. Where another tab drives
 * the thread, that tab carries them out, and this one follows the run and takes it up when that tab lets go.
 */
export class Threads {
  /** The threads that have subscribers in this tab. */
  readonly watched = new Set<string>();
  readonly #place: Workplace;
  readonly #tabs: Tabs;
  readonly #drivers = new Map<string, Driver>();
  /** Resolves when this tab has let go of the thread. */
  readonly #holds = new Map<string, Promise<unknown>>();
  readonly #audiences = new Map<string, Audience>();
  readonly #inTurn = queues();
  #closed = false;

  constructor(place: Workplace) {
    this.#place = place;
    this.#tabs = new Tabs(place.db.name, {
      greeted: () => this.#drivers.forEach((driver) => this.#beat(driver)),
      driven: (id) => this.watched.has(id) && this.#audienceOf(id),
      events: (id, events) => events.forEach((event) => this.#deliver(id, event)),
      serve: (...args) => this.#serve(...args),
    });
  }

  /**
   * Joins the thread's run, or starts one, after storing the message that `prepare` makes.
   * With `begun`, a worker that died had done that much, so it only sees that run to its end.
   */
  async run(
    id: string,
    runId: number,
    prepare?: () => Promise<Prepared>,
    checkOutput?: Run['checkOutput'],
    begun?: boolean,
  ): Promise<RunResult> {
    const outcome = deferred<RunResult>();
    const attend = () => {
      const audience = this.#audienceOf(id);
      audience.runs = [...audience.runs, runId];
      audience.checkOutput = checkOutput ?? audience.checkOutput;
      audience.outcome.promise.then(outcome.resolve, outcome.reject);
    };
    const rejoin = ({ approvals }: Summary) => {
      attend();
      const events = approvals.map((approval): AgentEvent => ({ type: 'approval', ...approval }));
      this.#place.publish({ thread: id, runs: [runId], events, runsOnly: true });
    };
    await this.#inTurn(id, async () => {
      const message = !begun && (await prepare?.());
      if (message)
        return this.#perform(id, { type: 'send', message }, (driver) => driver.send(message, attend), attend);
      const resume = async (driver: Driver) => {
        if (driver.running) return rejoin(driver.summary());
        attend();
        const last = !begun && driver.resume(true);
        if (last && this.#audiences.get(id)?.concludes(last)) this.#audiences.delete(id);
      };
      return this.#perform(id, { type: 'look' }, resume, rejoin);
    });
    return outcome.promise;
  }

  /** A run that another tab was driving goes on in this one. One that none was driving waits for `resume`. */
  async decide(id: string, verdict: Verdict): Promise<void> {
    const inherit = () => (this.#audienceOf(id).isHeir = true);
    async function decide(driver: Driver, wasDriven: boolean): Promise<void> {
      await driver.decide(verdict);
      if (!wasDriven) return;
      inherit();
      // Were the thread let go in between, the tab that drove it could take it back.
      driver.resume(false);
    }
    await this.#inTurn(id, () => this.#perform(id, { type: 'decide', ...verdict }, decide, inherit));
  }

  /** Stops the thread's run in any tab. `then` is done before another can start. */
  stop(id: string, then?: () => Promise<void>): Promise<void> {
    return this.#inTurn(id, async () => {
      const stop = (driver: Driver) => driver.stop().then(then);
      for (let again = true; again;) {
        again = false;
        await this.#perform(id, { type: 'stop' }, stop, () => (again = !!then));
      }
    });
  }

  /** Waits until all that the thread has been told is stored. Gives its state if some tab is running it. */
  live(id: string): Promise<Summary | undefined> {
    return this.#inTurn(id, async () => {
      const driver = this.#drivers.get(id);
      await driver?.journal.flush().catch(() => {});
      if (driver?.running) return driver.summary();
      await this.#holds.get(id);
      const answer = await this.#tabs.ask(id, { type: 'look' });
      return typeof answer === 'object' ? answer : undefined;
    });
  }

  /** Passes events of this tab's drivers on to the other tabs. */
  share({ thread, events }: EventBatch): void {
    this.#tabs.say({ type: 'events', thread, events });
  }

  /** Stores what the runs have done so far. They stay unfinished, to be resumed. */
  async close(): Promise<void> {
    this.#closed = true;
    const closing = Array.from(this.#drivers.values(), ({ journal }) => journal.close());
    this.#drivers.forEach((driver) => driver.leave());
    await Promise.allSettled(closing);
  }

  /** Carries out a command `here`, or has the tab that drives the thread do it, and tells `there` the state after it. */
  async #perform(
    id: string,
    command: Command,
    here: (driver: Driver, wasDriven: boolean) => Promise<unknown>,
    there: (state: Summary) => unknown,
  ): Promise<unknown> {
    for (let vacancy: Vacancy | undefined; ;) {
      const driver = this.#drivers.get(id);
      try {
        if (driver?.running) return await here(driver, false);
        if (await this.#drive(id, vacancy === 'frozen', (fresh) => here(fresh, !!vacancy))) return;
      } catch (error) {
        if (toFailure(error).code !== 'thread_busy') throw error;
        this.#drivers.get(id)?.leave();
        await this.#holds.get(id);
      }
      const answer = await this.#tabs.ask(id, command);
      if (typeof answer === 'object') return there(answer);
      vacancy = answer;
    }
  }

  /** Calls `command` on a new driver, which lasts as long as the command and any run that it starts. False if another tab drives. */
  async #drive(id: string, seize: boolean, command: (driver: Driver) => Promise<unknown>): Promise<boolean> {
    const { db, profile, surroundings } = this.#place;
    const done = deferred<boolean>();
    const checkOutput = async (value: unknown) => this.#audiences.get(id)?.checkOutput?.(value);
    const emit = (event: AgentEvent) => this.#deliver(id, event, true);
    const work = async () => {
      const driver = new Driver(profile, { ...surroundings(id), checkOutput }, await Journal.open(db, id), emit);
      const beats = setInterval(() => this.#beat(driver), BEAT_MS);
      this.#drivers.set(id, driver);
      await command(driver).then(() => done.resolve(true), done.reject);
      this.#beat(driver);
      await driver.finished;
      clearInterval(beats);
      this.#drivers.delete(id);
      this.#tabs.say({ type: 'released', thread: id, heir: driver.journal.state.ending ? undefined : driver.heir });
    };
    await this.#holds.get(id);
    const holding = this.#tabs.hold(id, seize, work, () => this.#drivers.get(id)?.leave());
    this.#holds.set(
      id,
      holding.then(done.resolve, done.reject).then(() => this.#holds.delete(id)),
    );
    return done.promise;
  }

  async #serve(id: string, command: Command, from: string): Promise<Summary | undefined> {
    if (!this.#drivers.has(id)) return undefined;
    return this.#inTurn(id, async () => {
      const driver = this.#drivers.get(id);
      if (!driver?.running) return undefined;
      try {
        if (command.type === 'send') await driver.send(command.message);
        else if (command.type === 'decide') await driver.decide(command, from);
        else await (command.type === 'stop' ? driver.stop() : driver.journal.flush());
      } catch (error) {
        // This tab woke to find that the thread had been taken from it.
        if (toFailure(error).code === 'thread_busy') return undefined;
        throw error;
      }
      const state = driver.summary();
      if (command.type === 'send' || command.type === 'decide') {
        driver.heir = from;
        this.#beat(driver);
        driver.handOver();
      }
      return state;
    });
  }

  #beat({ journal, running, heir }: Driver): void {
    if (running) this.#tabs.say({ type: 'beat', thread: journal.id, heir });
  }

  #deliver(id: string, event: AgentEvent, own?: true): void {
    // Another tab's last event can come after this one has begun the next run.
    if (!own && (event.type === 'end' || event.type === 'error') && this.#drivers.get(id)?.running) return;
    const audience = this.#audiences.get(id);
    this.#place.publish({ thread: id, runs: audience?.runs ?? NOBODY, events: [event], own });
    if (audience?.concludes(event)) this.#audiences.delete(id);
  }

  #audienceOf(id: string): Audience {
    let audience = this.#audiences.get(id);
    if (!audience) {
      this.#audiences.set(id, (audience = new Audience()));
      this.#follow(id, audience).catch((error) => this.#deliver(id, { type: 'error', error: toFailure(error) }));
    }
    return audience;
  }

  /** Sees to it that the run ends: whenever no tab drives it, this one does. */
  async #follow(id: string, audience: Audience): Promise<void> {
    const waits = () => !this.#closed && this.#audiences.get(id) === audience;
    let patient = false;
    const adopt = async (driver: Driver) => {
      // A tab that the agent navigated is about to come back, and the run belongs on its page.
      patient = !patient && driver.journal.state.calls.some(({ started, result }) => started?.ifUnloaded && !result);
      if (patient) return;
      const last = waits() && driver.resume(false);
      if (last) this.#deliver(id, last);
    };
    while (waits()) {
      await this.#holds.get(id);
      const vacancy = await this.#tabs.vacancy(id, waits);
      if (waits() && !audience.runs.length && !audience.isHeir && !this.watched.has(id)) this.#audiences.delete(id);
      await this.#inTurn(id, async () => {
        if (waits() && !this.#drivers.has(id)) await this.#drive(id, vacancy === 'frozen', adopt);
      });
      if (patient) await sleep(RETURN_MS);
      patient &&= !(await this.live(id));
    }
  }
}
