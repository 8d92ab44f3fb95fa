import { deferred, sleep, type Deferred } from '../protocol/async.js';
import { AgentError, toFailure, type Failure } from '../protocol/errors.js';
import type { AgentEvent } from '../protocol/events.js';
import { randomId } from '../protocol/text.js';
import type { Summary } from '../store/database.js';
import type { Command } from './driver.js';

/** How often a tab says that it drives a thread. */
export const BEAT_MS = 1000;
/** How long a driver may be silent before it counts as frozen. */
const SILENCE_MS = 5000;
/** How long a released thread is kept for the tab that is to take it over. */
const HEIR_MS = 3000;
/** Without Web Locks, how long a new tab listens for drivers before it believes that there are none. */
const GREETING_MS = 150;

type Word =
  | { type: 'hello' | 'here' }
  | { type: 'beat' | 'released'; thread: string; heir?: string }
  | { type: 'events'; thread: string; events: AgentEvent[] }
  | { type: 'ask'; thread: string; id: string; from: string; command: Command }
  | { type: 'answer'; id: string; state?: Summary; error?: Failure };

/** `free`: no tab drives the thread. `frozen`: one holds it, but has gone silent. */
export type Vacancy = 'free' | 'frozen';

/** What this tab does with the words of others. */
interface Listener {
  /** A tab has opened, and does not know yet who drives what. */
  greeted(): void;
  driven(thread: string): void;
  events(thread: string, events: AgentEvent[]): void;
  /** Carries out a command of the tab `from`. Gives undefined unless this tab drives the thread. */
  serve(thread: string, command: Command, from: string): Promise<Summary | undefined>;
}

/** The other tabs of one `name` and `user`: who drives which thread, and what they say to one another. */
export class Tabs {
  /** Whether another tab has been heard from. Until then nothing is sent. */
  #shared = false;
  readonly #id = randomId();
  readonly #name: string;
  readonly #channel: BroadcastChannel;
  readonly #greeting = sleep(navigator.locks ? 0 : GREETING_MS);
  /** The latest beat or release of each thread. */
  readonly #heard = new Map<string, Extract<Word, { type: 'beat' | 'released' }>>();
  readonly #asks = new Map<string, Deferred<Summary>>();
  #news = deferred();

  constructor(partition: string, listener: Listener) {
    this.#name = `${partition}:threads`;
    this.#channel = new BroadcastChannel(this.#name);
    this.#channel.onmessage = ({ data }: MessageEvent<Word>) => this.#hear(data, listener);
    this.#channel.postMessage({ type: 'hello' });
  }

  say(word: Word): void {
    if (word.type === 'released') this.#heard.set(word.thread, word);
    if (this.#shared) this.#channel.postMessage(word);
  }

  /**
   * Runs `work` as the thread's one driver, or gives false if another tab is. With `seize` it takes the thread from a
   * frozen one. `onLost` is called if a tab does that to this one.
   */
  async hold(thread: string, seize: boolean, work: () => Promise<void>, onLost: () => void): Promise<boolean> {
    if (seize) this.#heard.delete(thread);
    if (!navigator.locks) return !(await this.#isHeld(thread)) && work().then(() => true);
    let working: Promise<void> | undefined;
    await navigator.locks
      .request(`${this.#name}:${thread}`, seize ? { steal: true } : { ifAvailable: true }, (lock) =>
        lock ? (working = work()).catch(() => {}) : undefined,
      )
      .catch(onLost);
    await working;
    return !!working;
  }

  /** Has the thread's driver carry out a command, and gives the state after it, or else why no one did. */
  async ask(thread: string, command: Command): Promise<Summary | Vacancy> {
    const id = randomId();
    const answer = deferred<Summary>();
    this.#asks.set(id, answer);
    // Said again at each beat, since the thread may have changed hands. No command does harm the second time.
    const ask = () => this.#channel.postMessage({ type: 'ask', thread, id, from: this.#id, command });
    ask();
    try {
      return await Promise.race([answer.promise, this.vacancy(thread, () => this.#asks.has(id), ask)]);
    } finally {
      this.#asks.delete(id);
    }
  }

  /** Waits, for as long as it is `wanted`, until no tab that is awake drives the thread or is about to. */
  async vacancy(thread: string, wanted: () => boolean, onBeat?: () => void): Promise<Vacancy> {
    // Silence is counted in this tab's own pauses, so that a tab which was itself frozen accuses no other.
    for (let silence = 0, pause = 5; wanted(); pause = Math.min(pause * 2, 200)) {
      const last = this.#heard.get(thread);
      const held = await this.#isHeld(thread);
      if (!held && (!last?.heir || last.heir === this.#id || silence >= HEIR_MS)) break;
      if (silence >= SILENCE_MS) return 'frozen';
      await Promise.race([sleep(pause).then(() => (silence += pause)), this.#news.promise]);
      const latest = this.#heard.get(thread);
      if (latest === last) continue;
      silence = 0;
      if (latest?.type === 'beat') onBeat?.();
      else pause = 2;
    }
    return 'free';
  }

  async #isHeld(thread: string): Promise<boolean> {
    if (navigator.locks)
      return (await navigator.locks.query()).held!.some(({ name }) => name === `${this.#name}:${thread}`);
    await this.#greeting;
    return this.#heard.get(thread)?.type === 'beat';
  }

  #hear(word: Word, listener: Listener): void {
    this.#shared = true;
    if (word.type === 'hello') {
      this.say({ type: 'here' });
      listener.greeted();
    } else if (word.type === 'events') listener.events(word.thread, word.events);
    else if (word.type === 'beat' || word.type === 'released') {
      this.#heard.set(word.thread, word);
      this.#news.resolve();
      this.#news = deferred();
      if (word.type === 'beat') listener.driven(word.thread);
    } else if (word.type === 'answer') {
      const { id, state, error } = word;
      if (error) this.#asks.get(id)?.reject(new AgentError(error.code, error.message));
      else this.#asks.get(id)?.resolve(state!);
    } else if (word.type === 'ask') {
      const { thread, command, from, id } = word;
      listener.serve(thread, command, from).then(
        (state) => state && this.say({ type: 'answer', id, state }),
        (error) => this.say({ type: 'answer', id, error: toFailure(error) }),
      );
    }
  }
}
