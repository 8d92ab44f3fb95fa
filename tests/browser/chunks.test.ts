import { expect } from 'vitest';
import { test } from '../support/browser.js';

test.for([
  ['a blob', undefined],
  ['the site’s own files', '/dist/'],
])(
  'a part whose download failed loads at the next try, with the worker from %s',
  async ([, assets], { page, site }) => {
    await page.evaluate((assets) => start({ assets }).then(() => agent.files.write('a.txt', 'Fern')), assets);
    const search = () => page.evaluate(() => agent.files.grep('^F').catch(({ code }) => code));
    const dist = site.folders['/dist/'];
    delete site.folders['/dist/'];
    expect([await search(), await search()]).toEqual(['worker_blocked', 'worker_blocked']);
    site.folders['/dist/'] = dist;
    expect(await search()).toMatchObject([{ text: 'Fern' }]);
  },
);
