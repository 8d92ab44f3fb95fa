import { abortable } from '../../protocol/async.js';
import type { Archive, PackageRequest, PythonSetup } from '../../protocol/python.js';
import type { Invocation } from '../../protocol/sandbox.js';
import { fingerprint } from '../../protocol/text.js';
import type { Guest, Host, Job, Requests } from '../runtime.js';
import { openBytecode } from './bytecode.js';
import type { Distribution } from './distribution.js';
import { once } from './downloads.js';
import { MODULES } from './modules.js';
import { CORE, PYODIDE_VERSION } from './release.js';

const SNAPSHOTS = '/python/snapshot';
const MOST_COMPILED = 5000;

/** How long a spare, which holds about 100 MB, waits for a run. */
const SPARE_MS = 10 * 60_000;

/**
 * Hands out interpreters that have run nothing. One guest boots Python and gives its memory, which is kept; all later
 * ones start from that, and one of them ahead of need.
 */
export function openInterpreters(host: Host, distribution: Distribution) {
  const bytecode = openBytecode(host.cache);
  const watchers = new Set<Job>();
  const progress = (line: string) => watchers.forEach((job) => job.progress(line));
  let spare: { guest: Guest; ready: Promise<unknown> } | undefined;
  let expiry: ReturnType<typeof setTimeout> | undefined;

  /** What a guest hands back that is prepared but never run. */
  function make(setup: PythonSetup): Promise<Blob> {
    const guest = host.spawn('guest-python');
    return guest.prepare<Blob>(setup).finally(() => guest.kill());
  }

  async function snapshotOf(setup: PythonSetup): Promise<Blob> {
    // Python reads the time zone once, so that too is in its memory.
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const path = `${SNAPSHOTS}/${fingerprint(JSON.stringify([PYODIDE_VERSION, timeZone, MODULES]))}`;
    const kept = await host.cache.read(path);
    if (kept) return new Blob([kept]);
    progress('Starting Python for the first time');
    const data = await make(setup);
    // It only saves time after a reload, so no run waits for it or fails with it.
    host.cache
      .write([
        { path: SNAPSHOTS, data: null },
        { path, data },
      ])
      .catch(() => {});
    return data;
  }

  const load = once(async (): Promise<PythonSetup> => {
    const files = await distribution.core(progress);
    const setup = { files, modules: MODULES };
    const stdlib = await bytecode.add({
      id: CORE['python_stdlib.zip'],
      kind: 'stdlib',
      data: files['python_stdlib.zip'],
    });
    return { ...setup, modules: {}, stdlib, snapshot: await snapshotOf(setup) };
  });

  function stock(setup: PythonSetup) {
    clearTimeout(expiry);
    expiry = setTimeout(() => spare?.guest.kill(), SPARE_MS);
    if (spare?.guest.alive) return spare;
    const guest = host.spawn('guest-python');
    const ready = guest.prepare(setup);
    ready.catch(() => guest.kill());
    return (spare = { guest, ready });
  }

  async function take(setup: PythonSetup, job: Job): Promise<Guest> {
    const { guest, ready } = stock(setup);
    spare = undefined;
    try {
      await abortable(ready, job.signal);
    } catch (error) {
      guest.kill();
      throw error;
    }
    stock(setup);
    return guest;
  }

  /** Has the files that a run had to compile compiled for later runs. */
  async function learn(setup: PythonSetup, archive: Archive, entries: string[]): Promise<void> {
    const learnt = await bytecode.learn(archive, entries, (compilation) => make({ ...setup, compilation }));
    if (learnt && archive.kind === 'stdlib') setup.stdlib = await bytecode.add(archive);
  }

  return {
    warm: async () => stock(await load()).ready,

    async run(invocation: Invocation, job: Job, supply: (request: PackageRequest) => Promise<Archive[]>) {
      watchers.add(job);
      const setup = await job.paused(abortable(load(), job.signal)).finally(() => watchers.delete(job));
      const used = [setup.stdlib!];
      const requests: Requests = {
        async packages(request) {
          const archives = await supply(request as PackageRequest);
          used.push(...archives);
          return Promise.all(archives.map(bytecode.add));
        },
        compiled(files) {
          for (const archive of used.splice(0)) {
            const entries = (files as string[][]).filter(([id]) => id === archive.id).map(([, entry]) => String(entry));
            // Without it, imports are only slower.
            learn(setup, archive, entries.slice(0, MOST_COMPILED)).catch(() => {});
          }
        },
      };
      return (await take(setup, job)).run(invocation, job, { requests });
    },
  };
}
