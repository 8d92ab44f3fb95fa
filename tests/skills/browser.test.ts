import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, onTestFinished } from 'vitest';
import { extendsRequest, lastUserText, toolResults } from '../../src/testing/index.js';
import { ask, call, test } from '../support/browser.js';
import { bytes, codes, digest, host, published, skillMd } from './support.js';

const system = (request) => request.body.system.map(({ text }) => text).join('');
const lastResult = (sim) => toolResults(sim.requests.at(-1))[0];
const forSkills = (site) => site.hits.filter((path) => path.startsWith('/skills/'));
const rota = { files: { 'rota/SKILL.md': skillMd('rota', 'Plans.', 'Plan $ARGUMENTS.') } };
const names = (page) =>
  page.evaluate(async () =>
    (await agent.skills.list()).filter(({ origin }) => origin !== 'built-in').map(({ name }) => name),
  );
const approving = (page, id) =>
  page.evaluate(
    (id) =>
      drain(
        agent.thread(id).send('Go'),
        ({ type, callId }) => type === 'approval' && agent.thread(id).decide(callId, { type: 'approve' }),
      ),
    id,
  );

function folder(files) {
  const root = mkdtempSync(join(tmpdir(), 'deeptab-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, data] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), data);
  }
  return root;
}

test('with 500 skills, start-up makes one request and loads no parser; use fetches one skill, once per context', async ({
  page,
  sim,
  site,
}) => {
  const skills = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`s${at}`, skillMd(`s${at}`)]));
  Object.assign(site.routes, published(skills, { files: ['notes.md'] }), { '/skills/s7/notes.md': 'Mint' });
  sim.reply('Hi');
  await ask(page, 'Hi', { skills: ['/skills/'] });
  expect(await names(page)).toHaveLength(500);
  expect(site.hits.filter((path) => path.includes('skill'))).toEqual(['/skills/index.json']);
  expect(system(sim.requests[0])).toContain('- s499: Does s499.');

  const activate = call('activate_skill', { name: 's7' });
  sim.reply(
    call('ls', { path: '/skills' }),
    activate,
    call('read_file', { file_path: '/skills/s7/notes.md' }),
    activate,
    'Done',
  );
  await ask(page);
  const results = sim.requests.slice(2).map((request) => toolResults(request)[0].text);
  expect(results).toEqual([
    expect.stringContaining('s499'),
    expect.stringContaining('Steps of s7.'),
    expect.stringContaining('Mint'),
    expect.stringContaining('active already'),
  ]);
  expect(forSkills(site)).toEqual(['/skills/index.json', '/skills/s7/SKILL.md', '/skills/s7/notes.md']);
});

test('with 2,500 skills the first request is under 40,000 characters, and search finds the rest', async ({
  page,
  sim,
  site,
}) => {
  const skills = Array.from({ length: 2500 }, (_, at) => ({
    name: `s${at}`,
    description: 'Handles "one" kind of task. '.repeat(10),
  }));
  site.routes['/skills/index.json'] = JSON.stringify({
    skills: [...skills, { name: 'train', description: '기차표를 예매합니다.' }],
  });
  sim.reply(call('search_skills', { query: '기차 예매' }), 'Done');
  await ask(page, 'Go', { skills: ['/skills/'] });
  expect(JSON.stringify(sim.requests[0].body).length).toBeLessThan(40_000);
  expect(lastResult(sim).text).toMatch(/^- train: /);
});

test('a drop of folders, an archive and lone files installs with progress, and outlasts a reload', async ({
  page,
  context,
}) => {
  const root = folder({
    'one/skills/.picked/a/SKILL.md': skillMd('a'),
    ...Object.fromEntries(
      Array.from({ length: 150 }, (_, at) => [`one/skills/.picked/a/references/${at}.md`, `${at}`]),
    ),
    'one/skills/node_modules/stray/SKILL.md': skillMd('stray'),
    'two/skills/b/SKILL.md': skillMd('b'),
    'two/skills/bad/SKILL.md': 'No frontmatter',
    'c.skill': zipSync({ 'c/SKILL.md': bytes(skillMd('c')) }),
    'd/SKILL.md': skillMd('d'),
    'e/SKILL.md': skillMd('e'),
  });
  await page.evaluate(async () => {
    await start();
    window.progress = [];
    document.ondragover = (event) => event.preventDefault();
    window.dropped = new Promise((resolve) => {
      document.ondrop = (event) => {
        event.preventDefault();
        resolve(agent.skills.add(event.dataTransfer, { onProgress: (step) => progress.push(step) }));
      };
    });
  });
  const session = await context.newCDPSession(page);
  const files = ['one/skills', 'two/skills', 'c.skill', 'd/SKILL.md', 'e/SKILL.md'].map((path) => join(root, path));
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 20,
      y: 20,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  expect(codes((await page.evaluate(() => dropped)).diagnostics)).toEqual(['no_frontmatter']);
  expect(await page.evaluate(() => progress.at(-1))).toEqual({ done: 155, total: 155 });

  await page.reload();
  await page.evaluate(() => start());
  expect(await names(page)).toEqual(['a', 'b', 'c', 'd', 'e']);
  expect(await page.evaluate(() => agent.files.readText('/skills/a/references/149.md'))).toBe('149');
});

test('a picked folder and a directory handle install, and anything else is refused', async ({ page }) => {
  await page.setContent('<input type="file" webkitdirectory>');
  await page.setInputFiles('input', folder({ 'a/SKILL.md': skillMd('a') }));
  const refusal = await page.evaluate(async (content) => {
    await start();
    await agent.skills.add(document.querySelector('input').files);
    const handle = await (await navigator.storage.getDirectory()).getDirectoryHandle('b', { create: true });
    await new Blob([content])
      .stream()
      .pipeTo(await (await handle.getFileHandle('SKILL.md', { create: true })).createWritable());
    await agent.skills.add(handle);
    return Promise.all([null, 7, {}].map((source) => failure(agent.skills.add(source))));
  }, skillMd('b'));
  expect(await names(page)).toEqual(['a', 'b']);
  expect(codes(refusal)).toEqual(['invalid_input', 'invalid_input', 'invalid_input']);
});

test('a skill added, changed or removed mid-thread is news, and the request only grows', async ({ page, sim }) => {
  sim.respond(() => 'Fine');
  await ask(page);
  const steps = [
    [(source) => agent.skills.add(source), /New skills.*- rota: Plans\./s],
    [() => agent.files.write('/skills/rota/more.md', 'More'), /changed.*- rota: /s],
    [() => agent.skills.remove('rota'), /no longer available.*- rota/s],
  ];
  for (const [change, news] of steps) {
    await page.evaluate(change, rota);
    await ask(page);
    expect(lastUserText(sim.requests.at(-1))).toMatch(news);
    expect(extendsRequest(...sim.requests.slice(-2))).toBe(true);
  }
});

test('/name activates with its arguments, and the transcript keeps what was typed', async ({ page, sim }) => {
  sim.reply(call('activate_skill', { name: 'rota' }), 'Done');
  await ask(page, '/rota basil for $1.50', { skills: [rota] });
  expect(lastUserText(sim.requests[0])).toContain('Plan basil for $1.50.');
  expect(lastResult(sim).text).toContain('active already');
  expect((await page.evaluate(() => agent.thread('t').messages()))[0].text).toBe('/rota basil for $1.50');
});

test("the agent writes a skill, learns what is wrong with it, and has it in the next thread's catalog", async ({
  page,
  sim,
}) => {
  const write = (content) => call('write_file', { file_path: '/skills/report/SKILL.md', content });
  sim.reply(
    call('activate_skill', { name: 'save-as-skill' }),
    write('# Report'),
    write('---\nname: report\ndescription: Use when: asked\n---\nGo'),
    'Saved',
    'Hi',
  );
  await page.evaluate(() => start());
  await approving(page, 'first');
  expect(sim.requests.slice(1).map((request) => toolResults(request)[0])).toMatchObject([
    { text: expect.stringContaining('Example: a new skill') },
    { isError: true, text: expect.stringContaining('no frontmatter') },
    { isError: false, text: expect.stringMatching(/SKILL\.md:3: warning/) },
  ]);
  await approving(page, 'second');
  expect(system(sim.requests.at(-1))).toContain('- report: Use when: asked');
  const copy = await page.evaluate(async () =>
    deeptab.createAgent({ name: 'other' }).skills.add(await agent.skills.export('report')),
  );
  expect(copy.added).toMatchObject([{ name: 'report' }]);
});

test('another origin gets no cookies, and a CORS refusal is told from a dead server', async ({
  page,
  context,
  site,
}) => {
  const [away, closed, dead] = [
    await host(published({ a: skillMd('a') })),
    await host({}, { cors: false }),
    await host({}),
  ];
  dead.close();
  await context.addCookies([{ name: 'session', value: '1', url: site.url }]);
  const diagnostics = await page.evaluate(
    async (skills) => {
      await start({ skills });
      await agent.files.read('/skills/a/SKILL.md');
      return agent.skills.diagnostics();
    },
    [away, closed, dead].map(({ url }) => `${url}/skills/`),
  );
  expect(codes(diagnostics)).toEqual(['cors', 'unreachable']);
  expect([away.requests.length, ...away.cookies, ...closed.cookies]).toEqual([2]);
});

test('digests are verified and archives unpacked on plain http', async ({ page, site }) => {
  const archive = zipSync({ 'SKILL.md': bytes(skillMd('good')) });
  const entry = { description: 'D', type: 'archive', url: 'a.zip' };
  const skills = [
    { ...entry, name: 'good', digest: digest(archive) },
    { ...entry, name: 'bad', digest: digest('other') },
  ];
  Object.assign(site.routes, { '/skills/index.json': JSON.stringify({ skills }), '/skills/a.zip': archive });
  await page.goto(site.url.replace('127.0.0.1', 'insecure.test'));
  const seen = await page.evaluate(async () => {
    await start({ skills: ['/skills/'] });
    return [
      isSecureContext,
      await agent.files.readText('/skills/good/SKILL.md'),
      (await failure(agent.files.read('/skills/bad/SKILL.md'))).message,
    ];
  });
  expect(seen).toEqual([false, skillMd('good'), expect.stringContaining('Wrong digest')]);
});

test('a source that hangs does not hold up the first reply, and its skills arrive as news', async ({
  page,
  sim,
  site,
}) => {
  let waiting;
  site.routes['/skills/index.json'] = (_, response) => (waiting = response);
  sim.respond(() => 'Fine');
  expect((await ask(page, 'Go', { skills: ['/skills/'] })).result.status).toBe('done');
  waiting.end(published({ late: '' })['/skills/index.json']);
  await expect.poll(() => names(page)).toEqual(['late']);
  await ask(page);
  expect(lastUserText(sim.requests[1])).toContain('- late: ');
});

test("an install reaches the same user's other tab, and no other user", async ({ page, context, site }) => {
  const other = await context.newPage();
  await other.goto(site.url);
  await other.evaluate(async () => {
    await start({ user: 'ann' });
    await agent.skills.list();
    window.told = new Promise((resolve) => agent.skills.subscribe(resolve));
  });
  await page.evaluate(async (source) => {
    await start({ user: 'ann' });
    await agent.skills.add(source);
    await start({ user: 'bob' });
  }, rota);
  await other.evaluate(() => told);
  expect([await names(other), await names(page)]).toEqual([['rota'], []]);
});

test('a skill that permissions deny is out of the catalog and cannot be activated', async ({ page, sim }) => {
  sim.reply(call('activate_skill', { name: 'Rota' }), 'Done');
  await ask(page, 'Go', {
    skills: [rota],
    permissions: [{ operations: ['read'], paths: ['/skills/rota'], mode: 'deny' }],
  });
  expect(system(sim.requests[0])).not.toContain('rota');
  expect(lastResult(sim)).toMatchObject({ isError: true, text: expect.stringContaining('no skill') });
});

test('a file that the browser cannot open costs only its own skill', async ({ page }) => {
  const { added, diagnostics } = await page.evaluate(
    async ([a, b]) => {
      await start();
      const file = (name, text?) => ({
        kind: 'file',
        name,
        getFile: async () => (text ? new File([text], name) : Promise.reject(new Error('Locked'))),
      });
      const directory = (name, ...children) => ({ kind: 'directory', name, values: () => children });
      return agent.skills.add(
        directory('all', directory('a', file('SKILL.md', a), file('notes.md')), directory('b', file('SKILL.md', b))),
      );
    },
    [skillMd('a'), skillMd('b')],
  );
  expect(added).toMatchObject([{ name: 'b' }]);
  expect(diagnostics).toMatchObject([{ severity: 'error', code: 'unreadable', path: 'all/a/notes.md' }]);
});
