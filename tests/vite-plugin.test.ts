import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, createServer } from 'vite';
import { expect, onTestFinished } from 'vitest';
import { deeptab } from '../src/node/vite.js';
import { test } from './support/browser.js';
import { folder } from './support/chat.js';
import { ROOT } from './support/site.js';

const skill = (name) => `---\nname: ${name}\ndescription: Does ${name}.\n---\nBody.\n`;
const WITHHELD = ['rota/.env', 'rota/away.txt', '.git/config', '.env'];

function project(files = {}) {
  const root = folder({
    'index.html': '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/main.js"></script>',
    'main.js': `import { createAgent } from 'deeptab';
      window.agent = createAgent({ skills: [import.meta.env.BASE_URL + 'skills/'] });`,
    'outside.txt': 'SECRET',
    'public/skills/.env': 'SECRET',
    'public/skills/.git/config': 'SECRET',
    'public/skills/rota/.env': 'SECRET',
    'public/skills/rota/SKILL.md': skill('rota'),
    'public/skills/rota/pots.md': 'Three pots',
    ...files,
  });
  symlinkSync(join(root, 'outside.txt'), join(root, 'public/skills/rota/away.txt'));
  const resolve = { alias: { deeptab: join(ROOT, 'dist/index.js') } };
  return { root, resolve, configFile: false, logLevel: 'silent', plugins: [deeptab()] };
}

/** It gives undefined while the page reloads. */
const read = (page, path) => page.evaluate((path) => agent.files.readText(path), path).catch(() => {});

test.for(['/', '/my shop/', './'])(
  'the dev server with base %s serves the skills and reloads on a change',
  async (base, { page }) => {
    const config = project();
    const server = await createServer({
      ...config,
      base,
      server: { host: '127.0.0.1', port: 0, fs: { allow: [ROOT, config.root] } },
    });
    onTestFinished(() => server.close());
    await server.listen();
    const [url] = server.resolvedUrls.local;
    await page.goto(url);
    expect(await read(page, '/skills/rota/pots.md')).toBe('Three pots');
    for (const path of [...WITHHELD, 'rota//%2Eenv?raw'])
      expect((await fetch(`${url}skills/${path}`)).status, path).toBe(404);

    const reloaded = page.waitForEvent('load');
    writeFileSync(join(config.root, 'public/skills/rota/pots.md'), 'Four pots');
    mkdirSync(join(config.root, 'public/skills/new'));
    writeFileSync(join(config.root, 'public/skills/new/SKILL.md'), skill('new'));
    await reloaded;
    await expect.poll(() => read(page, '/skills/new/SKILL.md')).toBe(skill('new'));
    expect(await read(page, '/skills/rota/pots.md')).toBe('Four pots');
  },
);

test.for(['/shop/', './'])(
  'a build with base %s has the skills and none of their secrets',
  async (base, { page, site }) => {
    const config = project({ 'public/skills/index.json': 'Out of date' });
    await build({ ...config, base });
    site.folders['/shop/'] = join(config.root, 'dist');
    await page.goto(`${site.url}/shop/index.html`);
    expect(await read(page, '/skills/rota/pots.md')).toBe('Three pots');
    const present = (place) => WITHHELD.filter((path) => existsSync(join(config.root, place, 'skills', path)));
    expect([present('dist'), present('public')]).toEqual([[], WITHHELD]);
  },
);

test('a build into the public folder itself removes no source', async () => {
  const config = project();
  await build({ ...config, build: { outDir: 'public', emptyOutDir: false } });
  expect(readFileSync(join(config.root, 'public/skills/rota/.env'), 'utf8')).toBe('SECRET');
});

test('a skill that does not load fails the build, with its file and line', async () => {
  const config = project({ 'public/skills/bad/SKILL.md': '---\nname: bad\ndescription:\n---\n' });
  await expect(build(config)).rejects.toThrow('bad/SKILL.md:3: error');
});

test('dir names another folder, which must be within the public one', async () => {
  const config = project({ 'public/.well-known/agent-skills/a/SKILL.md': skill('a') });
  await build({ ...config, plugins: [deeptab({ dir: '.well-known/agent-skills' })] });
  expect(readdirSync(join(config.root, 'dist/.well-known/agent-skills'))).toContain('index.json');
  await expect(build({ ...config, plugins: [deeptab({ dir: '../skills' })] })).rejects.toThrow('publicDir');
});
