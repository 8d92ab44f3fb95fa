import FS from '@isomorphic-git/lightning-fs';

/** Each read or write is a transaction. This many at once is faster than one at a time, and than thousands. */
const AT_ONCE = 200;

async function inBatches(items, work) {
  const results = [];
  for (let at = 0; at < items.length; at += AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + AT_ONCE).map(work))));
  return results.flat();
}

/** lightning-fs, for files that lie one folder deep. */
export function open() {
  const fs = new FS('files').promises;
  return {
    async writeAll(contents) {
      const paths = Object.keys(contents);
      await inBatches([...new Set(paths.map((path) => path.split('/')[0]))], (folder) => fs.mkdir(`/${folder}`));
      await inBatches(paths, (path) => fs.writeFile(`/${path}`, contents[path]));
      await fs.flush(); // The folder tree is otherwise stored half a second later.
    },
    async grep(text) {
      const list = async (folder) => (await fs.readdir(`/${folder}`)).map((name) => `${folder}/${name}`);
      const match = async (path) => ((await fs.readFile(`/${path}`, 'utf8')).includes(text) ? path : []);
      return inBatches(await inBatches(await fs.readdir('/'), list), match);
    },
  };
}
