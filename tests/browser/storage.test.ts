import { readFileSync } from 'node:fs';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect } from 'vitest';
import { extendsRequest } from '../../src/testing/index.js';
import { ask, call, seed, test, textAt } from '../support/browser.js';
import { openShop, openTab } from '../support/shop.js';

const KEY = 'sk-ant-visitor-secret';
const skill = (body) => ({ 'tea/SKILL.md': `---\nname: tea\ndescription: Brews tea.\n---\n${body}` });

test.beforeEach(({ context }) =>
  context.addInitScript(() => {
    window.noise = (size) => Uint8Array.from({ length: size }, (_, at) => (at * at * 31 + (at >> 8)) % 251);
    /** The names of the databases, and of all that is in OPFS. */
    window.stored = async () => {
      const found = (await indexedDB.databases()).map(({ name }) => name);
      for await (const [name, folder] of await navigator.storage.getDirectory()) {
        found.push(name);
        for await (const file of folder.keys()) found.push(`${name}/${file}`);
      }
      return found;
    };
    /** All that the public API shows. */
    window.everything = async () => {
      const threads = [];
      for (const info of await agent.threads()) {
        const thread = agent.thread(info.id);
        const child = await thread.messages({ callId: 'child' });
        const tmp = await thread.files.glob('**', '/tmp');
        threads.push({ info, messages: await thread.messages(), state: await thread.state(), child, tmp });
      }
      const files = {};
      for (const path of await agent.files.glob('/{workspace,memories}/**'))
        files[path] = (await agent.files.read(path)).reduce((sum, byte) => (sum * 33 + byte) % 1e9, 1);
      return { threads, files, skills: await agent.skills.list(), draft: await agent.preferences.get('draft') };
    };
  }),
);

/** Stores some of each kind of thing. */
async function fill(page, sim) {
  sim.reply(
    { thinking: 'Plan.', ...call('task', { description: 'Look around.' }, 'child') },
    call('write_file', { file_path: '/tmp/scratch.txt', content: 'Lone \ud800 half' }),
    'Looked.',
    { thinking: 'Good.', text: 'Done.' },
  );
  await page.evaluate(
    async ([files, key]) => {
      await start();
      await agent.key.set(key, { keep: true });
      await agent.skills.add({ files });
      await agent.preferences.set('draft', { text: '초안' });
      const odd = { '한글 %41?.txt': '\ufeffa\r\n', empty: '', '/memories/AGENTS.md': 'Likes tea.' };
      await agent.files.writeAll({ 'big.bin': noise(1_200_000), ...odd });
      await agent.thread('t').send('Go').result;
      await agent.thread('t').rename('Renamed');
    },
    [skill('Steep.'), KEY],
  );
}

const everything = (page) => page.evaluate(() => everything());
const exported = async (page) =>
  Buffer.from(
    await page.evaluate(async () => new Uint8Array(await (await agent.export()).arrayBuffer()).toBase64()),
    'base64',
  );
const load = (page, zip) =>
  page.evaluate(
    (zip) => failure(agent.import(new Blob([Uint8Array.fromBase64(zip)]))),
    Buffer.from(zip).toString('base64'),
  );

test('an export has everything but the key, and imports whole, also once zipped again in a folder', async ({
  page,
  sim,
}) => {
  await fill(page, sim);
  const before = await everything(page);
  expect(before.threads[0].child.map(({ text }) => text)).toEqual(['Look around.', '', 'Looked.']);
  const zip = await exported(page);
  const entries = Object.entries(unzipSync(zip));
  expect(sim.requests[0].headers.authorization).toContain(KEY);
  expect(entries.filter(([, data]) => Buffer.from(data).includes(KEY))).toEqual([]);

  const wrapped = zipSync(
    Object.fromEntries([
      ['__MACOSX/export/._deeptab.json', strToU8('junk')],
      ...entries.map(([name, data]) => [`export/${name}`.normalize('NFD'), data]),
    ]),
  );
  for (const [user, file] of [
    ['plain', zip],
    ['wrapped', wrapped],
  ]) {
    await page.evaluate((user) => start({ user }), user);
    // The second time there is nothing to add.
    for (const _ of [1, 2]) {
      expect(await load(page, file)).toBe('no failure');
      expect(await everything(page)).toEqual(before);
    }
  }
  sim.reply('Again.');
  await ask(page);
  expect(extendsRequest(sim.requests.at(-2), sim.requests.at(-1))).toBe(true);
  expect(sim.requests.at(-1).headers.authorization).toBeUndefined();
});

test('an import loses nothing that is stored already', async ({ page, sim }) => {
  await fill(page, sim);
  const zip = await exported(page);
  sim.reply('Mine.');
  await ask(page, 'Another way', { user: 'other' });
  await seed(page, { '/memories/AGENTS.md': 'Likes coffee.', 'empty/inside.txt': 'In the way', 'own.txt': 'Own' });
  await page.evaluate((files) => agent.skills.add({ files }), { ...skill('Boil.'), 'tea/extra.md': 'Extra' });
  // The second time there is nothing to add.
  for (const _ of [1, 2]) expect(await load(page, zip)).toBe('no failure');

  const { threads, files, skills } = await everything(page);
  expect(threads.map(({ messages, tmp }) => [messages[0].text, tmp])).toEqual([
    ['Another way', []],
    ['Go', ['/tmp/scratch.txt']],
  ]);
  expect(await textAt(page, '/memories/AGENTS.md')).toBe('Likes tea.');
  expect(await textAt(page, '/skills/tea/SKILL.md')).toContain('Steep.');
  expect(skills.find(({ name }) => name === 'tea').resources).toEqual([]);
  const aside = Object.keys(files).filter((path) => path.includes('/replaced/'));
  expect(await Promise.all(aside.map((path) => textAt(page, path)))).toEqual([
    'Likes coffee.',
    expect.stringContaining('Boil.'),
    'Extra',
    'In the way',
  ]);
  expect(files).toHaveProperty(['/workspace/own.txt']);
});

test('an export with odd names, a fork, a deleted thread and a /tmp with no thread imports whole', async ({
  page,
  sim,
}) => {
  sim.reply(call('task', { description: 'Look.' }, 'child'), 'Looked.', 'Done.', 'Gone.');
  await ask(page);
  await page.evaluate(async () => {
    const names = ['a', 'a ', ' b', 'c\u00a0', 'deeptab.json', 'C:', 'A', '...'];
    await agent.files.writeAll(Object.fromEntries(names.map((name) => [name, name])));
    await agent.thread('t').fork((await agent.thread('t').messages()).at(-1).id);
    await agent.thread('gone').send('Go').result;
    await agent.thread('gone').delete();
    await agent.thread('un/sent ').files.write('/tmp/draft.txt', 'Draft');
  });
  const before = await everything(page);
  const zip = await exported(page);
  await page.evaluate(() => start({ user: 'other' }));
  expect(await load(page, zip)).toBe('no failure');
  expect(await everything(page)).toEqual(before);
  expect(await page.evaluate(() => agent.thread('un/sent ').files.readText('/tmp/draft.txt'))).toBe('Draft');
});

test('an import brings a subagent’s own skills to it, even if it has run already', async ({ page, site, sim }) => {
  site.routes['/far/index.json'] = '{ "skills": [] }';
  const task = call('task', { description: 'Go', subagent_type: 'far' });
  const write = call('write_file', { file_path: '/skills/tea/SKILL.md', content: skill('')['tea/SKILL.md'] });
  sim.reply(task, write, 'Written.', 'Done.', task, 'Before.', 'Done.', task, 'After.', 'Done.');
  await page.evaluate(async () => {
    const subagents = [{ name: 'far', description: 'Far.', skills: ['/far/'] }];
    await start({ subagents });
    const thread = agent.thread();
    await drain(
      thread.send('Go'),
      ({ type, callId }) => type === 'approval' && thread.decide(callId, { type: 'approve' }),
    );
    const zip = await agent.export();
    await start({ subagents, user: 'other' });
    await agent.thread().send('Go').result;
    await agent.import(zip);
    await agent.thread().send('Go').result;
  });
  expect([5, 8].map((at) => JSON.stringify(sim.requests[at].body).includes('Brews tea.'))).toEqual([false, true]);
});

test('a damaged, foreign or newer export is refused whole', async ({ page, sim }) => {
  await fill(page, sim);
  const zip = await exported(page);
  const entries = unzipSync(zip);
  const manifest = JSON.parse(Buffer.from(entries['deeptab.json']));
  const changed = (name, value) => zipSync({ ...entries, [name]: strToU8(JSON.stringify(value)) });
  const flipped = Buffer.from(zip).fill(7, 600_000, 600_010);
  await page.evaluate(() => start({ user: 'other' }));
  const empty = await everything(page);
  for (const [file, code] of [
    [zip.subarray(0, 5000), 'invalid_input'],
    [flipped, 'invalid_input'],
    [zipSync({ 'a.txt': strToU8('A') }), 'invalid_input'],
    [changed('logs/0.json', Array(manifest.logs[0].last).fill({ type: 'result' })), 'invalid_input'],
    [changed('deeptab.json', { ...manifest, files: [['keys', '/x', 1]] }), 'invalid_input'],
    [changed('deeptab.json', { ...manifest, format: 2 }), 'newer_format'],
    [zipSync({ bomb: new Uint8Array(110_000_000) }, { level: 1 }), 'limit_exceeded'],
  ])
    expect(await load(page, file)).toMatchObject({ code });
  expect(await everything(page)).toEqual(empty);
  expect((await page.evaluate(() => stored())).filter((name) => /other.*\//.test(name))).toEqual([]);
});

test('clear leaves nothing, in any tab, and spares other users', async ({ page, context, site, sim }) => {
  await fill(page, sim);
  await page.evaluate(() => deeptab.createAgent({ user: 'other' }).files.write('a.txt', 'A'));
  await openShop(context);
  const tab = await openTab(context, site.url, 'b');
  sim.reply({ text: 'Stalls', fault: { type: 'stall' } });
  await tab.evaluate(() => begin('More'));
  await expect.poll(() => sim.requests).toHaveLength(5);
  await page.evaluate(() => agent.clear());
  expect((await tab.evaluate(() => run)).error).toMatchObject({
    code: 'closed',
    message: expect.stringContaining('erased'),
  });
  expect(await page.evaluate(() => stored())).toEqual(['deeptab:["default","other"]']);
  for (const one of [page, tab]) {
    const { threads, files, skills, draft } = await everything(one);
    expect([threads, files, skills.filter(({ name }) => name === 'tea'), draft]).toEqual([[], {}, [], undefined]);
    expect(await one.evaluate(() => agent.key.status())).toBe('unneeded');
  }
});

test('a key stays in memory unless it is kept, and goes to no other endpoint', async ({ page, sim }) => {
  const status = () => page.evaluate(() => agent.key.status());
  const reopen = (options) => page.reload().then(() => page.evaluate((options) => start(options), options));
  await page.evaluate(() => start({ model: { baseURL: undefined } }));
  expect(await status()).toBe('missing');
  await reopen();
  await page.evaluate((key) => agent.key.set(key), KEY);
  expect(await status()).toBe('set');
  await reopen();
  expect(await status()).toBe('unneeded');
  await page.evaluate((key) => agent.key.set(key, { keep: true }), KEY);
  await reopen({ subagents: [{ name: 'far', description: 'Far.', model: { baseURL: `${sim.url}/?far` } }] });
  sim.reply(call('task', { description: 'Go', subagent_type: 'far' }), 'Child.', 'Done.');
  await ask(page);
  expect(sim.requests.map(({ headers }) => headers.authorization)).toEqual([
    `Bearer ${KEY}`,
    undefined,
    `Bearer ${KEY}`,
  ]);
  await page.evaluate(() => agent.key.remove());
  await reopen();
  expect(await status()).toBe('unneeded');
});

test('a write past the quota fails whole and says so, and all earlier data opens', async ({
  page,
  context,
  site,
  sim,
}) => {
  await fill(page, sim);
  const before = await everything(page);
  const kept = await page.evaluate(() => stored());
  const cdp = await context.newCDPSession(page);
  const { usage } = await cdp.send('Storage.getUsageAndQuota', { origin: site.url });
  await cdp.send('Storage.overrideQuotaForOrigin', { origin: site.url, quotaSize: usage + 500_000 });
  const refused = await page.evaluate(() =>
    failure(agent.files.writeAll({ 'small.txt': 'S', 'big.bin': noise(3_000_000) })),
  );
  expect(refused).toMatchObject({ code: 'storage_full' });
  await page.reload();
  await page.evaluate(() => start());
  expect(await everything(page)).toEqual(before);
  expect(await page.evaluate(() => stored())).toEqual(kept);
});

test('site data that is cleared while open ends the run, and the agent goes on empty', async ({
  context,
  site,
  sim,
}) => {
  await openShop(context);
  const tab = await openTab(context, site.url, 'a');
  sim.reply({ text: 'Stalls', fault: { type: 'stall' } }, 'Fresh.');
  await tab.evaluate(() => (agent.onChange((change) => heard.push(change)), begin('Go')));
  await expect.poll(() => sim.requests).toHaveLength(1);
  await (
    await context.newCDPSession(tab)
  ).send('Storage.clearDataForOrigin', { origin: site.url, storageTypes: 'all' });
  expect((await tab.evaluate(() => run)).error.message).toContain('erased');
  expect(await tab.evaluate(() => heard)).toContainEqual({ type: 'cleared' });
  expect((await ask(tab, 'Anew')).result.text).toBe('Fresh.');
  expect(sim.requests[1].body.messages).toHaveLength(1);
});

test('a newer version in another tab is not blocked, and its data is refused untouched', async ({ page }) => {
  await seed(page, { 'a.txt': 'A' });
  const count = () =>
    new Promise((resolve) => {
      indexedDB.open('deeptab:["default",""]', 2).onsuccess = ({ target: { result: db } }) => {
        db.transaction('files').objectStore('files').count().onsuccess = ({ target }) => resolve(target.result);
        db.close();
      };
    });
  expect(await page.evaluate(count)).toBe(1);
  await expect
    .poll(() => page.evaluate(() => failure(agent.files.write('b.txt', 'B'))))
    .toMatchObject({ code: 'newer_format' });
  expect(await page.evaluate(count)).toBe(1);
});

test('without IndexedDB every call says so; without OPFS large files are stored all the same', async ({
  page,
  site,
}) => {
  const worker = readFileSync('dist/assets/worker.js', 'utf8');
  const without = (api) => {
    site.routes['/dist/assets/worker.js'] = `delete ${api};${worker}`;
    return page.evaluate(() => start({ assets: '/dist/' }));
  };
  await without('WorkerGlobalScope.prototype.indexedDB');
  expect((await ask(page)).error).toMatchObject({ code: 'storage_unavailable' });
  await without('StorageManager.prototype.getDirectory');
  await page.evaluate(() => agent.files.write('big.bin', noise(2_000_000)));
  expect(await page.evaluate(async () => indexedDB.cmp(await agent.files.read('big.bin'), noise(2_000_000)))).toBe(0);
  expect(await page.evaluate(() => stored())).toEqual(['deeptab:["default",""]']);
});

test('what a crash leaves in OPFS before its commit is swept, and a deleted thread frees its space', async ({
  page,
  sim,
}) => {
  sim.reply('Hi.');
  await ask(page);
  await page.evaluate(async () => {
    await agent.files.write('kept.bin', noise(1_200_000));
    await agent.thread('t').files.write('/tmp/big.bin', noise(1_200_000));
    for await (const folder of (await navigator.storage.getDirectory()).values())
      await folder.getFileHandle('orphan', { create: true });
  });
  const blobs = async () => (await page.evaluate(() => stored())).filter((name) => name.includes('/'));
  expect(await blobs()).toHaveLength(3);
  await page.reload();
  await page.evaluate(() => start().then(() => agent.warm()));
  await expect.poll(blobs).toHaveLength(2);
  await page.evaluate(() => agent.thread('t').delete());
  expect(await blobs()).toHaveLength(1);
  expect(await page.evaluate(async () => (await agent.files.read('kept.bin')).length)).toBe(1_200_000);
});

test('close stores the writes that were asked for before it', async ({ page }) => {
  const stored = await page.evaluate(async () => {
    await start();
    await agent.warm();
    // Long enough for the worker to be idle.
    await new Promise((resolve) => setTimeout(resolve, 700));
    const writes = [agent.preferences.set('draft', 'Fern'), agent.files.write('a.txt', 'Moss')];
    await Promise.allSettled([...writes, agent.close()]);
    await start();
    return [await agent.preferences.get('draft'), await agent.files.readText('a.txt')];
  });
  expect(stored).toEqual(['Fern', 'Moss']);
});
