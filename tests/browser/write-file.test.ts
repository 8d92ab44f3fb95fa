import { expect } from 'vitest';
import { seed, test, textAt, useTools } from '../support/browser.js';

const write = (file_path, content = 'new') => ['write_file', { file_path, content }];

test('a file that the conversation has not seen is not replaced at the first try', async ({ page, sim }) => {
  await seed(page, { once: 'old', twice: 'old' });
  const results = await useTools(page, sim, [['read_file', {}], write('once'), write('twice'), write('twice')]);
  expect(results.slice(1).map(({ isError }) => isError)).toEqual([true, true, false]);
  expect(results[1].text).toContain('/workspace/once exists');
  expect([await textAt(page, 'once'), await textAt(page, 'twice')]).toEqual(['old', 'new']);
});

test('a file is replaced at once if it was seen, is empty or may not be read', async ({ page, sim }) => {
  await page.evaluate(async () => {
    await start({ permissions: [{ operations: ['read'], paths: ['/workspace/drop'], mode: 'deny' }] });
  });
  await seed(page, { read: 'old', empty: '', drop: 'old', '/memories/AGENTS.md': 'old' });
  const paths = ['/memories/AGENTS.md', '/workspace/read', 'own', 'empty', 'drop'];
  await useTools(page, sim, [
    write(paths[0]),
    ['read_file', { file_path: './read' }],
    write('own', 'old'),
    ...paths.slice(1).map((path) => write(path)),
  ]);
  for (const path of paths) expect(await textAt(page, path), path).toBe('new');
});
