import { queues } from '../protocol/async.js';
import type { InstallCalls } from '../protocol/rpc.js';
import type { SkillInput, SkillInstall } from '../protocol/skills.js';
import { openActivation } from './activate.js';
import { catalogLine, offered, type Only } from './catalog.js';
import { openContents, type Contents } from './contents.js';
import type { Entry, Listing } from './entry.js';
import type { Library } from './library.js';
import { openManager, type InTurn } from './manage.js';
import { openMount } from './mount.js';
import { readListing } from './sources.js';

/** All that is done with skills beyond listing them. It is in a chunk that loads on first need. */
export interface Work extends ReturnType<typeof openActivation>, ReturnType<typeof openManager> {
  mount: ReturnType<typeof openMount>;
  renew: Contents['renew'];
  /** `add`, with files that the page hands over in batches. */
  addFromPage(input: SkillInput, calls: InstallCalls): Promise<SkillInstall>;
  readListing(input: SkillInput, previous?: Listing): Promise<Listing>;
  /** The skills that best match a query, as catalog lines. */
  search(query: string, only?: Only): Promise<string[]>;
}

const RESULTS = 10;
/** The least time between two reports of progress. */
const PROGRESS_MS = 50;

/** The lazy half of a library. Installs and edits through it take turns, so open one for each library. */
export function openWork(library: Library): Work {
  const contents = openContents(library);
  const queue = queues();
  const inTurn: InTurn = (job) => queue('', job);
  const manager = openManager(library, contents, inTurn);
  let index: { of: unknown; find: (query: string) => Entry[] } | undefined;

  return {
    ...openActivation(library, contents),
    ...manager,
    mount: openMount(library, contents, inTurn),
    renew: (source) => contents.renew(source),
    readListing: (...args) => readListing(library, ...args),

    async addFromPage(input, { moreFiles, onProgress }) {
      const files = [];
      for (let batch; (batch = await moreFiles()).length;) files.push(...batch);
      let due = 0;
      return manager.add('url' in input ? input : { ...input, files: Object.fromEntries(files) }, (done, total) => {
        if (Date.now() < due && done !== total) return;
        due = Date.now() + PROGRESS_MS;
        onProgress({ done, total }).catch(() => {});
      });
    },

    async search(query, only) {
      const [{ indexEntries }] = await Promise.all([library.setup.load.search(), library.settle()]);
      if (index?.of !== library.layered()) index = { of: library.layered(), find: indexEntries(offered(library)) };
      return index
        .find(query)
        .filter(({ meta }) => only?.(meta.name) ?? true)
        .slice(0, RESULTS)
        .map(catalogLine);
    },
  };
}
