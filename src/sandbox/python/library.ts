import { abortable } from '../../protocol/async.js';
import type { Bytes } from '../../protocol/files.js';
import type { Host, Job } from '../runtime.js';
import type { Distribution } from './distribution.js';
import { download, Unavailable, type HashStore } from './downloads.js';
import { describeWheel, indexOfMicropip, wheelAt, type Candidate, type Package } from './wheels.js';

const PROGRESS_BYTES = 2_000_000;

/** Gets wheels into the cache, from wherever they are, and reads them. */
export function openLibrary({ config }: Host, store: HashStore, distribution: Distribution) {
  const { wheels = [], indexURL } = config.sandbox || {};
  /** What the site's and Pyodide's URLs gave. */
  const seen = new Map<string, Package>();

  async function bring({ name, url, source }: Candidate, job: Job): Promise<Bytes> {
    if (source === 'file') {
      const data = await job.files.read(url);
      if (!data) throw new Error(`There is no file ${url}.`);
      return data;
    }
    job.progress(`Downloading ${name}`);
    if (source === 'web') {
      const { status, body } = await job.fetch({ url });
      if (status !== 200) throw new Unavailable(`${url} answered ${status}.`);
      return body;
    }
    let received = 0;
    const count = (bytes: number) => {
      const before = Math.floor(received / PROGRESS_BYTES);
      if (Math.floor((received += bytes) / PROGRESS_BYTES) > before) {
        job.progress(`Downloading ${name}: ${Math.floor(received / 1e6)} MB`);
      }
    };
    return job.paused(abortable(download(url, count), job.signal)).catch((error) => {
      if (source === 'site' || !(error instanceof Unavailable)) throw error;
      throw new Unavailable(`${error.message} The site can name another place for it in sandbox.packagesURL.`);
    });
  }

  async function bytesOf(candidate: Candidate, job: Job): Promise<{ data: Bytes; sha256: string }> {
    const kept = await store.read(candidate.sha256);
    if (kept) return { data: kept, sha256: candidate.sha256! };
    const data = await bring(candidate, job);
    return { data, sha256: await store.add(data, candidate.url, candidate.sha256) };
  }

  async function obtain(candidate: Candidate, job: Job): Promise<Package> {
    const lasting = candidate.source === 'site' || candidate.source === 'pyodide';
    const known = lasting && seen.get(candidate.url);
    if (known) return known;
    const { data, sha256 } = await bytesOf(candidate, job);
    const facts = candidate.libraries ? { modules: [], requires: [] } : describeWheel(data, candidate.url);
    const obtained = { ...candidate, sha256, ...facts, extras: [] };
    if (lasting) seen.set(candidate.url, obtained);
    return obtained;
  }

  function site(): Candidate[] {
    return wheels.map((url) => {
      const wheel = wheelAt(url, 'site');
      if (wheel) return wheel;
      throw new Error(`sandbox.wheels has ${url}, which is not named as a wheel is.`);
    });
  }

  /** The site's choice, or else the one that Pyodide's own installer names. */
  async function defaultIndex(job: Job): Promise<string> {
    if (indexURL) return indexURL;
    const micropip = [...site(), ...(await distribution.packages())].find(({ name }) => name === 'micropip');
    const cause = 'No package index is known: the site has not set sandbox.indexURL, and micropip';
    if (!micropip) throw new Unavailable(`${cause} is not among its packages.`);
    const { data } = await bytesOf(micropip, job).catch((error) => {
      throw error instanceof Unavailable ? new Unavailable(`${cause} is out of reach.`) : error;
    });
    const url = indexOfMicropip(data, micropip.url);
    if (!url) throw new Unavailable(`${cause} names none.`);
    return url;
  }

  return { obtain, bytesOf, site, pyodide: distribution.packages, defaultIndex };
}

/** The cache of wheels, which all threads share. */
export type Library = ReturnType<typeof openLibrary>;
