// Storing and searching files, beside lightning-fs.
import { DEEPTAB } from './agents.js';

const LIGHTNING = 'lightning-fs';
const all = (subject) => ({
  [DEEPTAB]: subject('deeptab-files'),
  [LIGHTNING]: subject('lightning-fs'),
  'floor: bare IndexedDB': subject('bare-idb'),
});

/** Runs in the page. */
async function store({ load, time, files }, { count }) {
  const contents = files(count);
  const [ms] = await time(async () => (await load()).open().writeAll(contents));
  return ms;
}

/** Runs in the page. */
async function grep({ load, time, check }, { number }) {
  const [ms, paths] = await time(async () => (await load()).open().grep(`id${number};`));
  check(paths.join(), `d${number % 50}/${number}.txt`, 'matches');
  return ms;
}

/** The rows of this file. */
export const fileRows = {
  'files-store': {
    figures: { ms: { title: 'Store 2,000 files of 2 kB', unit: 'ms', targets: [{ most: 0.2, of: LIGHTNING }] } },
    subjects: (lab) =>
      all((contender) => async () => {
        const site = await lab.site({ contender });
        const ms = await site.run(store, { count: 2000 });
        await site.run(grep, { number: 1999 }); // Another tab finds the last file.
        return { ms };
      }),
  },

  'files-grep': {
    figures: { ms: { title: 'Cold grep of 10,000 files', unit: 'ms', targets: [{ most: 0.15, of: LIGHTNING }] } },
    subjects: (lab) =>
      all((contender) => {
        let site;
        return async () => {
          if (!site) await (site = await lab.site({ contender })).run(store, { count: 10_000 });
          return { ms: await site.run(grep, { number: 7777 }) };
        };
      }),
  },
};
