// A Chromium whose pages have no debugger attached, which would slow them. Only the browser process takes commands.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findChromium } from '../../scripts/find-browser.js';

const FLAGS = [
  '--headless',
  '--disable-gpu',
  '--no-first-run',
  '--remote-debugging-pipe',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-extensions',
  '--disable-renderer-backgrounding',
  '--disable-background-timer-throttling',
  '--window-size=1280,800',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** Starts Chromium with a new profile on disk, so that storage is as durable as a visitor's. */
export async function launch() {
  const executable = findChromium();
  if (!executable)
    throw new Error('No Chromium was found. Run `node scripts/browser.js`, or set CHROMIUM to its path.');
  const profile = mkdtempSync(join(tmpdir(), 'deeptab-bench-'));
  const child = spawn(executable, [...FLAGS, `--user-data-dir=${profile}`, 'about:blank'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  const messages = new EventEmitter();
  let [lastId, unread] = [0, ''];
  child.stdio[3].on('error', (error) => messages.emit('gone', error));
  child.stdio[4].setEncoding('utf8').on('data', (chunk) => {
    const whole = (unread + chunk).split('\0');
    unread = whole.pop();
    for (const message of whole.map((text) => JSON.parse(text)))
      messages.emit(message.method ?? `${message.id}`, message.params ?? message);
  });

  async function send(method, params = {}, sessionId) {
    const id = ++lastId;
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const gone = exited.then(() => [{ error: { message: 'Chromium has exited.' } }]);
    const [{ result, error }] = await Promise.race([once(messages, `${id}`), gone]);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** The parameters of each `event` that comes during `work`. */
  async function gather(event, work) {
    const seen = [];
    const listener = (params) => seen.push(params);
    messages.on(event, listener);
    await work().finally(() => messages.off(event, listener));
    return seen;
  }

  /** Bytes alive in a page and its workers after garbage collection: JavaScript heaps and their backing stores. */
  async function heap(targetId) {
    const page = await send('Target.attachToTarget', { targetId, flatten: true });
    const workers = await gather('Target.attachedToTarget', () =>
      send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true }, page.sessionId),
    );
    let bytes = 0;
    for (const { sessionId } of [page, ...workers]) {
      await send('HeapProfiler.collectGarbage', {}, sessionId);
      const { usedSize, backingStorageSize } = await send('Runtime.getHeapUsage', {}, sessionId);
      bytes += usedSize + backingStorageSize;
    }
    return { bytes, workers: workers.length };
  }

  /** The processor time, in ms, of each main-thread task of a page between its marks `start` and `end`. */
  async function mainThreadTasks(work) {
    const traceConfig = { includedCategories: ['toplevel', 'blink.user_timing'], excludedCategories: ['*'] };
    await send('Tracing.start', { traceConfig });
    const batches = await gather('Tracing.dataCollected', () =>
      work().finally(() => Promise.all([once(messages, 'Tracing.tracingComplete'), send('Tracing.end')])),
    );
    const events = batches.flatMap(({ value }) => value);
    const [start, end] = ['start', 'end'].map((mark) => events.findLast(({ name }) => name === mark));
    const tasks = events.filter(
      ({ name, pid, tid, ts, dur }) =>
        name === 'ThreadControllerImpl::RunTask' &&
        pid === start.pid &&
        tid === start.tid &&
        ts + dur > start.ts &&
        ts < end.ts,
    );
    if (!tasks.length) throw new Error('The trace has no task of the main thread.');
    return tasks.map(({ tdur = 0 }) => tdur / 1000);
  }

  return {
    version: (await send('Browser.getVersion')).product.split('/')[1],
    mainThreadTasks,
    /** Opens a tab. Its `heap` attaches a debugger, so call that only once the timing is over. */
    async open(url) {
      const { targetId } = await send('Target.createTarget', { url });
      return { heap: () => heap(targetId), close: () => send('Target.closeTarget', { targetId }) };
    },
    async close() {
      await send('Browser.close').catch(() => child.kill());
      await exited;
      rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
