import { zipSync } from 'fflate';
import { expect } from 'vitest';
import { INDEX_SCHEMA } from '../../src/skills/index-file.js';
import { test, useTools } from '../support/browser.js';
import { drop, folder, seen } from '../support/chat.js';
import { bytes, digest, skillMd } from './support.js';

test('grep searches the files that an index does not name, and names those it cannot fetch', async ({
  page,
  sim,
  site,
}) => {
  const zip = zipSync({ 'SKILL.md': bytes(skillMd('rota')), 'pots.md': bytes('Peppermint') });
  const entry = (name) => ({ name, description: 'Plans.', type: 'archive', url: `${name}.zip`, digest: digest(zip) });
  site.routes['/skills/index.json'] = JSON.stringify({ $schema: INDEX_SCHEMA, skills: ['rota', 'gone'].map(entry) });
  site.routes['/skills/rota.zip'] = zip;
  const grep = ['grep', { pattern: 'Peppermint', path: '/skills' }];
  const [{ text }] = await useTools(page, sim, [grep], { skills: ['/skills/'] });
  expect(text.split('\n')).toEqual([
    '/skills/rota/pots.md:1: Peppermint',
    '[Could not read 1, so not searched: /skills/gone/SKILL.md]',
  ]);
});

test('the chat counts files before it knows their total, and lists errors first', async ({ page, site }) => {
  site.routes['/chat/'] =
    '<script src="/dist/embed.js"></script><deeptab-chat features="skill-install"></deeptab-chat>';
  await page.goto(`${site.url}/chat/`);
  await page.evaluate(async () => {
    const agent = (await deeptab.load()).createAgent({ model: { baseURL: '/api' } });
    const { add } = agent.skills;
    // Holds the install at its first count.
    agent.skills.add = async (source, { onProgress }) => {
      const install = add(source);
      onProgress({ done: 7, total: 0 });
      await new Promise((resolve) => (window.release = resolve));
      window.late = () => onProgress({ done: 9, total: 9 });
      return install;
    };
    document.querySelector('deeptab-chat').agent = agent;
  });
  const files = Array.from({ length: 205 }, (_, at) => [`s${at}/SKILL.md`, skillMd(`other${at}`)]);
  await drop(page, folder({ ...Object.fromEntries(files), 'z/SKILL.md': 'No frontmatter' }));
  await seen(page, 'Installing skills… 7');
  await page.evaluate(() => release());
  await seen(page, 'Installed 205 skills');
  await page.evaluate(() => late());
  const rows = await page.locator('[part=notice] li').allTextContents();
  expect(rows[0]).toContain('z/SKILL.md');
  expect(rows.filter((row) => row.startsWith('+'))).toEqual(['+6', '+5']);
});
