import { queues } from '../protocol/async.js';
import type { SkillInput } from '../protocol/skills.js';
import { openActivation } from './activate.js';
import { catalogLine, offered, type Only } from './catalog.js';
import { openContents } from './contents.js';
import type { Entry, Listing } from './entry.js';
import type { Library } from './library.js';
import { openManager, type InTurn } from './manage.js';
import { openMount } from './mount.js';
import { readListing } from './sources.js';

/** All that is done with skills beyond listing them. It is in a chunk that loads on first need. */
export interface Work extends ReturnType<typeof openActivation>, ReturnType<typeof openManager> {
  mount: ReturnType<typeof openMount>;
  readListing(input: SkillInput, previous?: Listing, failure?: unknown): Promise<Listing>;
  /** The skills that best match a query, as catalog lines. */
  search(query: string, only?: Only): Promise<string[]>;
}

const RESULTS = 10;

export function openWork(library: Library): Work {
  const contents = openContents(library);
  const queue = queues();
  const inTurn: InTurn = (job) => queue('', job);
  let index: { of: unknown; find: (query: string) => Entry[] } | undefined;

  return {
    ...openActivation(library, contents),
    ...openManager(library, contents, inTurn),
    mount: openMount(library, contents, inTurn),
    readListing: (...args) => readListing(library, ...args),

    async search(query, only) {
      const [{ indexSkills }] = await Promise.all([library.setup.load.search(), library.settle()]);
      if (index?.of !== library.layered()) index = { of: library.layered(), find: indexSkills(offered(library)) };
      return index
        .find(query)
        .filter(({ meta }) => only?.(meta.name) ?? true)
        .slice(0, RESULTS)
        .map(catalogLine);
    },
  };
}
