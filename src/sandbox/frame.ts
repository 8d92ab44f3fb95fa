import { abortable, deferred, sleep } from '../protocol/async.js';
import { AgentError } from '../protocol/errors.js';

const BEAT_MS = 500;
/** Beats of silence after which a frame counts as dead: when it should be idle, and when guests may be starving it. */
const PATIENCE = { idle: 4, busy: 16 };

/** What the sandbox needs of the page. */
export interface FramePage {
  /** Replaces the frame, and gives the port to the new one. */
  openFrame(): Promise<MessagePort>;
  /** With 0 it aborts nothing, and only shows that the page's thread has had a turn. */
  abort(call: number): unknown;
}

/** The worker's end of the sandbox frame. A frame that runs out of memory or is removed says nothing, so it is pinged. */
export class Frame {
  readonly #page: FramePage;
  readonly #port: MessagePort;
  readonly #death = new AbortController();
  readonly #onFailure = new Map<number, () => void>();
  #heard = deferred();
  #workers = 0;
  readonly dead = this.#death.signal;

  private constructor(page: FramePage, port: MessagePort) {
    this.#page = page;
    this.#port = port;
    port.onmessage = ({ data }: MessageEvent<{ failed?: number }>) => {
      this.#onFailure.get(data.failed!)?.();
      this.#heard.resolve();
      this.#heard = deferred();
    };
  }

  static async open(page: FramePage, assets: string | undefined): Promise<Frame> {
    const port = await page.openFrame().catch(() => undefined);
    const frame = port && new Frame(page, port);
    if (!(await frame?.answers(PATIENCE.busy / 2))) throw sandboxBlocked(assets);
    return frame!;
  }

  /** Pings the frame, and gives it up if it stays silent. Time in which the page is blocked does not count. */
  async answers(patience = PATIENCE.idle): Promise<boolean> {
    const heard = this.#heard.promise.then(() => true);
    this.#port.postMessage({});
    for (let beat = 0; beat < patience && !this.dead.aborted; beat++) {
      if (await Promise.race([heard, sleep(BEAT_MS)])) return true;
      await this.#page.abort(0);
    }
    this.#death.abort(new Error('The sandbox crashed, most likely because it ran out of memory.'));
    return false;
  }

  /** Settles as `work` does, or rejects if the frame dies meanwhile. */
  watch<T>(work: Promise<T>): Promise<T> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const next = () =>
      (timer = setTimeout(async () => (await this.answers(PATIENCE.busy)) && timer && next(), BEAT_MS));
    next();
    return abortable(work, this.dead).finally(() => {
      clearTimeout(timer);
      timer = undefined;
    });
  }

  /** Starts a worker that serves `port` with the two chunks. Returns what ends it. */
  spawn(chunks: Blob[], port: MessagePort, onFailure: () => void): () => void {
    const id = ++this.#workers;
    this.#onFailure.set(id, onFailure);
    this.#port.postMessage({ spawn: id, chunks }, [port]);
    return () => {
      this.#onFailure.delete(id);
      this.#port.postMessage({ kill: id });
    };
  }
}

/** A `worker_blocked` error whose remedy fits the way that the frame was loaded. `detail` is what the browser said. */
export function sandboxBlocked(assets: string | undefined, detail?: string): AgentError {
  const remedy = assets
    ? `serve ${assets}assets/sandbox.html, which has a policy of its own, with no Content-Security-Policy header, and allow it in frame-src`
    : 'host a copy of deeptab with "deeptab assets" and set the assets option, because its Content-Security-Policy forbids the inline frame';
  return new AgentError(
    'worker_blocked',
    `The browser blocked the sandbox${detail ? ` (${detail})` : ''}, so no command can run here. The site must ${remedy}.`,
  );
}
