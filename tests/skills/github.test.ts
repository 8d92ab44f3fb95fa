import { expect } from 'vitest';
import { test, useTools } from '../support/browser.js';
import { digest, host, skillMd } from './support.js';

test('a GitHub repository loads in the browser, and works after a reload with GitHub down', async ({
  page,
  context,
  sim,
}) => {
  const files = { '스킬/rota/SKILL.md': skillMd('rota'), '스킬/rota/pots #1.md': 'Mint' };
  const tree = Object.entries(files).map(([path, text]) => ({
    path,
    type: 'blob',
    mode: '100644',
    sha: digest(text),
    size: text.length,
  }));
  const standIn = await host({
    '/repos/o/garden/git/trees/HEAD': JSON.stringify({ tree }),
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`/o/garden/HEAD/${path}`, text])),
  });
  await context.route(/^https:\/\/(api\.github|raw\.githubusercontent)\.com\//, (route) =>
    route.fetch({ url: standIn.url + new URL(route.request().url()).pathname }).then(
      (response) => route.fulfill({ response }),
      () => route.abort(),
    ),
  );
  const options = { skills: ['https://github.com/o/garden'] };
  const read = ['read_file', { file_path: '/skills/rota/pots #1.md' }];
  expect((await useTools(page, sim, [read], options))[0].text).toContain('Mint');

  standIn.close();
  await page.reload();
  const [skill, pots] = await useTools(page, sim, [['activate_skill', { name: 'rota' }], read], options);
  expect(skill.text).toContain('Steps of rota.');
  expect(pots.text).toContain('Mint');
  await expect
    .poll(() => page.evaluate(() => agent.skills.diagnostics()))
    .toMatchObject([{ code: 'unreachable', severity: 'warning' }]);
});
