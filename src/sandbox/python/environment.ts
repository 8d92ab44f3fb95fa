import { decode, encode } from '../../fs/bytes.js';
import { queues } from '../../protocol/async.js';
import type { Archive, PackageRequest } from '../../protocol/python.js';
import type { Host, Job } from '../runtime.js';
import { hashOf } from './downloads.js';
import type { Library } from './library.js';
import { needsOf, resolve } from './resolve.js';
import { canonical, type Candidate, type Package } from './wheels.js';

/** `added` in place of those of `packages` that have the same names. */
export function merged(packages: Package[], added: Package[]): Package[] {
  return [...packages.filter((old) => !added.some(({ name }) => name === old.name)), ...added];
}

/** What each thread has installed, kept where no script can reach it, and what a script's imports are given. */
export function openEnvironments({ cache }: Host, library: Library) {
  const inTurn = queues();
  const pathOf = (job: Job) => `/python/threads/${hashOf(encode(job.context.session.run.threadId))}`;

  async function installed(job: Job): Promise<Package[]> {
    const data = await cache.read(pathOf(job));
    return data ? JSON.parse(decode(data)) : [];
  }

  function update(job: Job, change: (packages: Package[]) => Package[]): Promise<void> {
    return inTurn(pathOf(job), async () => {
      await cache.write([{ path: pathOf(job), data: encode(JSON.stringify(change(await installed(job)))) }]);
    });
  }

  /** A wheel's name tells little of its modules, so all the site's wheels are opened if the likely one is not there. */
  async function siteWheelsWith(module: string, job: Job): Promise<Candidate[]> {
    const wheels = library.site();
    const names = [module, `py${module}`, `python-${module}`].map(canonical);
    const likely = wheels.filter(({ name }) => names.includes(name));
    if (likely[0]) return likely;
    const opened = await Promise.allSettled(wheels.map((wheel) => library.obtain(wheel, job)));
    return wheels.filter((_, at) => opened[at]?.status === 'fulfilled' && opened[at].value.modules.includes(module));
  }

  /** The packages that a request is about, with all that they need. */
  async function find({ module, name, download }: PackageRequest, packages: Package[], job: Job): Promise<Package[]> {
    const matches = (one: Candidate) =>
      module ? one.modules?.includes(module) : !name || one.name === canonical(name);
    const found = new Set(packages.filter(matches));
    if (found.size > 0 || !(module || name)) {
      for (const one of found) {
        const needs = needsOf(one).map((need) => need.name);
        for (const other of packages) if (needs.includes(other.name)) found.add(other);
      }
      return [...found];
    }
    let offered = module ? await siteWheelsWith(module, job) : library.site().filter(matches);
    if (!offered[0] && download) offered = (await library.pyodide()).filter(matches);
    const wanted = offered
      .filter((one) => !one.name.endsWith('-tests'))
      .map(({ name }) => ({ name, specifier: '', extras: [] }));
    return resolve(wanted, { installed: packages }, library, job);
  }

  /** Makes what answers the imports of one run, which has `extra` besides what the thread has. Nothing is sent twice. */
  function supplier(job: Job, extra: Package[]) {
    const sent: Package[] = [];
    return async (request: PackageRequest): Promise<Archive[]> => {
      const found = await find(request, merged(merged(await installed(job), extra), sent), job);
      const fresh = found.filter(({ name }) => !sent.some((one) => one.name === name));
      const read = await Promise.all(fresh.map((one) => library.bytesOf(one, job)));
      sent.push(...fresh);
      return read.map(({ sha256, data }, at) => ({
        id: sha256,
        kind: fresh[at]!.libraries ? 'libraries' : 'wheel',
        data: new Blob([data]),
      }));
    };
  }

  return { installed, update, supplier };
}

/** What each thread has installed, as against the `Library` that holds the files. */
export type Environments = ReturnType<typeof openEnvironments>;
