import { abortable } from '../protocol/async.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import type { Bytes } from '../protocol/files.js';
import type { HttpRequest, Invocation } from '../protocol/sandbox.js';
import { Frame, sandboxBlocked, type FramePage } from './frame.js';
import { link, type Handlers } from './link.js';
import type { Guest, Job } from './runtime.js';
import type { Edit, View } from './view.js';

/** How a guest's files are made, and its changes taken. */
export interface Exchange {
  view(job: Job, invocation: Invocation): Promise<View>;
  /** Resolves with false if it refused some, which it has told the job's stderr. */
  take(job: Job, edits: Edit[]): Promise<boolean>;
}

/** What starting a guest needs of the page: the frame, and the code to run in it. */
export interface GuestPage extends FramePage {
  /** The source text of a chunk. */
  chunk(name: string): Promise<string>;
}

/** Starts guests, in a frame that it opens on first need and replaces when it has died. */
export function openGuests(page: GuestPage, assets: string | undefined, exchange: Exchange) {
  const sources = new Map<string, Promise<Blob>>();
  let opening: Promise<Frame> | undefined;

  async function download(name: string): Promise<Blob> {
    try {
      const response = assets ? await fetch(`${assets}assets/${name}.js`) : undefined;
      if (response && !response.ok) throw new Error(`status ${response.status}`);
      return new Blob([await (response?.blob() ?? page.chunk(name))], { type: 'text/javascript' });
    } catch (error) {
      sources.delete(name);
      throw new AgentError('unreachable', `A part of deeptab (${name}) did not load: ${messageOf(error)}. Try again.`);
    }
  }

  const sourceOf = (name: string) => sources.get(name) ?? sources.set(name, download(name)).get(name)!;

  async function frame(): Promise<Frame> {
    const known = opening;
    if (known && (await known.catch(() => undefined))?.dead.aborted === false) return known;
    if (opening === known) opening = Frame.open(page, assets);
    return opening!;
  }

  function spawn(chunk: string): Guest {
    const { port1, port2 } = new MessageChannel();
    const life = new AbortController();
    const end = (reason: unknown) => life.abort(reason);
    let handlers: Handlers = {};
    const guest = link(
      port1,
      () => handlers,
      (detail) => end(sandboxBlocked(assets, detail)),
    );
    life.signal.addEventListener('abort', () => guest.close(life.signal.reason));

    const started = Promise.all([frame(), sourceOf('guest-base'), sourceOf(chunk)]).then(([frame, ...chunks]) => {
      life.signal.throwIfAborted();
      life.signal.addEventListener(
        'abort',
        frame.spawn(chunks, port2, () => end(sandboxBlocked(assets))),
      );
      frame.dead.addEventListener('abort', () => end(frame.dead.reason), { signal: life.signal });
      return frame;
    });
    started.catch(end);
    const call = async <Result>(name: string, input: unknown) => (await started).watch(guest.call<Result>(name, input));
    const kill = () => end(new Error('It was killed.'));

    return {
      get alive() {
        return !life.signal.aborted;
      },
      kill,
      prepare: (setup) => call('prepare', setup),

      async run(invocation, job, { requests = {}, keep, files = true } = {}) {
        let refused = false;
        const take = async (edits: Edit[]) => (refused = !(await exchange.take(job, edits)) || refused);
        const view = () => exchange.view(job, invocation);
        const running = async () => {
          job.signal.throwIfAborted();
          handlers = {
            stdout: (data: Bytes) => job.stdout(new Uint8Array(data)),
            stderr: (data: Bytes) => job.stderr(new Uint8Array(data)),
            fetch: (request: HttpRequest) => job.fetch(request),
            sync: (edits: Edit[]) => take(edits).then(view),
            async shell({ command, options, edits }: { command: string; options: Invocation; edits: Edit[] }) {
              await take(edits);
              return { result: await job.shell(command, options), view: await view() };
            },
            request({ name, input }: { name: string; input: unknown }) {
              if (!Object.hasOwn(requests, name)) throw new Error(`${name} is not available here.`);
              return requests[name]!(input);
            },
          };
          const [given] = await job.paused(Promise.all([files ? view() : undefined, started]));
          const { code, edits } = await call<{ code: number; edits: Edit[] }>('run', {
            invocation,
            view: given,
            wanted: job.wanted,
          });
          handlers = {};
          if (!keep) kill();
          await take(edits);
          return code & 255 || Number(refused);
        };
        return abortable(running(), job.signal).catch((error) => {
          kill();
          throw error;
        });
      },
    };
  }

  return {
    spawn,
    source: sourceOf,
    /** Finds out whether the frame died while idle, so that its guests are not taken for living. */
    check: async () => (await opening?.catch(() => undefined))?.answers(),
  };
}
