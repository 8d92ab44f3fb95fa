import { explain, rcompare, valid } from '@renovatebot/pep440';
import type { Job } from '../runtime.js';
import { Unavailable } from './downloads.js';
import { listWheels } from './indexes.js';
import type { Library } from './library.js';
import { allows, applies, parseRequirement, type Requirement } from './requirements.js';
import { wheelAt, type Candidate, type Package } from './wheels.js';

/** Where to look, and how. */
export interface Search {
  /** These are kept where they suit. */
  installed: Package[];
  /** Look for a newer version of what was asked for by name. */
  upgrade?: boolean;
  /** Folders, and URLs of pages, that have wheels. */
  links?: string[];
  /** Undefined stands for the default index. */
  indexes?: (string | undefined)[];
  /** Leave out what the packages need. */
  alone?: boolean;
}

/** What a package needs. Pyodide's list knows better than a wheel what is needed here, but not of extras. */
export function needsOf({ depends, requires, extras }: Package): Requirement[] {
  // A requirement whose marker fails may well be one that cannot be parsed, such as a link to a repository.
  const forExtra = (extra: string) => requires.filter((text) => applies({ marker: text.split(';')[1] }, extra));
  const always = forExtra('');
  const optional = extras.flatMap(forExtra).filter((text) => !always.includes(text));
  return [...(depends ?? always), ...optional].map((text) => parseRequirement(text));
}

/** The newest first, but releases before pre-releases. */
function byPreference(a: Candidate, b: Candidate): number {
  const early = ({ version }: Candidate) => Number(explain(version)?.is_prerelease);
  return valid(a.version) && valid(b.version) ? early(a) - early(b) || rcompare(a.version, b.version) : 0;
}

/**
 * Chooses a package for each requirement and for all that those need, and gets them into the cache. The first source
 * that has a fitting version wins: what is installed, the site's wheels, links, Pyodide's distribution, the indexes.
 */
export async function resolve(wanted: Requirement[], search: Search, library: Library, job: Job): Promise<Package[]> {
  const pages = new Map<string, Promise<(Candidate & { yanked?: boolean })[]>>();
  const specifiers = new Map<string, Set<string>>();

  async function inFolder(path: string): Promise<Candidate[]> {
    return (await job.files.list(path, false)).flatMap((file) => wheelAt(file.path, 'file') ?? []);
  }

  function listed(place: string) {
    if (!pages.has(place)) pages.set(place, place.startsWith('/') ? inFolder(place) : listWheels(place, job));
    return pages.get(place)!;
  }

  function sources({ name, wheel }: Requirement): (() => Promise<(Candidate & { yanked?: boolean })[]>)[] {
    if (wheel) return [async () => [wheel]];
    const page = (index: string) => listed(`${index.replace(/\/*$/, '/')}${name}/`);
    const installed = async () => search.installed;
    const others = [
      async () => library.site(),
      ...(search.links ?? []).map((place) => () => listed(place)),
      library.pyodide,
      ...(search.indexes ?? []).map((index) => async () => page(index ?? (await library.defaultIndex(job)))),
    ];
    return search.upgrade && wanted.some((one) => one.name === name) ? [...others, installed] : [installed, ...others];
  }

  async function choose(requirement: Requirement, specifier: string): Promise<Package> {
    const { name, hashes } = requirement;
    const causes = new Set<string>();
    for (const source of sources(requirement)) {
      try {
        const named = (await source()).filter((one) => one.name === name && (!one.yanked || specifier.includes('==')));
        const usable = named.filter(({ foreign }) => !foreign).toSorted(byPreference);
        const fitting = usable.filter(({ version }) => allows(specifier, version));
        const best = fitting.find(({ sha256 }) => !hashes || !sha256 || hashes.includes(sha256));
        if (best) {
          const found = 'requires' in best ? (best as Package) : await library.obtain(best, job);
          if (!hashes || hashes.includes(found.sha256)) return found;
        }
        if (fitting[0]) causes.add(`The wheel of ${fitting[0].version} has none of the hashes that were given.`);
        else if (usable[0]) causes.add(`There is version ${usable[0].version}.`);
        if (!fitting[0] && named.some(({ foreign, version }) => foreign && allows(specifier, version))) {
          causes.add('It has wheels only for other platforms, whose native code cannot run here.');
        }
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
        causes.add(error.message);
      }
    }
    const summary = `No wheel of ${name}${specifier} that runs in the browser (pure Python or WebAssembly) was found.`;
    throw new Error([summary, ...causes].join(' '));
  }

  /** Undefined if it learnt of a constraint that an earlier choice breaks. Constraints only grow, so this ends. */
  async function attempt(): Promise<Package[] | undefined> {
    const chosen = new Map<string, Package>();
    const queue = wanted.toSorted((a, b) => Number(!a.wheel) - Number(!b.wheel));
    for (const requirement of queue) {
      job.signal.throwIfAborted();
      const { name, specifier } = requirement;
      const all = specifiers.get(name) ?? new Set();
      specifiers.set(name, specifier ? all.add(specifier) : all);
      const earlier = chosen.get(name);
      if (earlier && !allows(specifier, earlier.version)) return undefined;
      const found = earlier ?? (await choose(requirement, [...all].join(',')));
      const extras = [...new Set([...found.extras, ...requirement.extras])];
      if (earlier?.extras.length === extras.length) continue;
      chosen.set(name, { ...found, extras });
      if (!search.alone) queue.push(...needsOf({ ...found, extras }));
    }
    return [...chosen.values()];
  }

  for (;;) {
    const chosen = await attempt();
    if (chosen) return chosen;
  }
}
