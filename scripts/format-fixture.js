// Records what the built package stores, as tests/fixtures/format-<n>/. A format's fixture is made once, and never again.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright';
import { runnerImport } from 'vite';
import { startSimulator } from '../dist/node/testing.js';
import { findChromium } from './find-browser.js';

const tests = join(import.meta.dirname, '../tests');
const { startSite } = (await runnerImport(join(tests, 'support/site.ts'))).module;
const { largeFile, rawStorage } = (await runnerImport(join(tests, 'support/raw.ts'))).module;

const call = (name, input, id = name) => ({ calls: [{ name, input, id }] });
const sim = await startSimulator();
sim.reply(
  { thinking: 'The skill first.', ...call('activate_skill', { name: 'tea' }) },
  call('task', { description: 'Take a note.' }, 'child'),
  call('write_file', { file_path: '/tmp/note.txt', content: 'Mint' }),
  'Noted.',
  { ...call('write_todos', { todos: [{ content: 'Brew', status: 'pending' }] }), usage: { input_tokens: 160_000 } },
  'The user wants tea, and a note is taken.',
  { thinking: 'That is all.', text: 'Brewed.' },
  call('execute', { command: 'cd pots && export TEA=mint' }, 'first'),
  { thinking: 'Now pour.', text: 'Pouring.', ...call('execute', { command: 'echo $TEA; pwd' }, 'second') },
);

async function fill([baseURL, large]) {
  const agent = (window.agent = (await import('/dist/index.js')).createAgent({ model: { baseURL } }));
  const skill = '---\nname: tea\ndescription: Brews tea.\n---\nSteep for three minutes.';
  await agent.skills.add({ files: { 'tea/SKILL.md': skill, 'tea/references/kinds.md': 'Mint' } });
  await agent.preferences.set('draft', { text: '초안' });
  await agent.files.writeAll({
    'large.bin': Uint8Array.fromBase64(large),
    'pots/찻잔.txt': '\ufeffOne\r\n',
    empty: '',
    '/memories/AGENTS.md': 'Likes tea.',
  });
  await agent.thread('finished').send('Make tea', { files: [new File(['Green'], 'order.txt')] }).result;
  await agent.thread('finished').rename('Tea');
  for await (const { type, callId } of agent.thread('pending').send('Pour it')) {
    if (type !== 'approval') continue;
    if (callId === 'second') break;
    await agent.thread('pending').decide(callId, { type: 'approve' });
  }
  await agent.close();
  window.agent = (await import('/dist/index.js')).createAgent({ model: { baseURL } });
  const zip = new Uint8Array(await (await window.agent.export()).arrayBuffer()).toBase64();
  return { view: await window.raw.view(), dump: await window.raw.dump(), zip };
}

const site = await startSite();
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const page = await browser.newPage();
  await page.addInitScript(rawStorage);
  await page.goto(site.url);
  const large = largeFile();
  const { view, dump, zip: encoded } = await page.evaluate(fill, [sim.url, large.toString('base64')]);
  const zip = Buffer.from(encoded, 'base64');
  const cut = zip.indexOf(large);
  const folder = join(tests, `fixtures/format-${dump.version}`);
  mkdirSync(folder);
  writeFileSync(join(folder, 'stored.json'), `${JSON.stringify(dump)}\n`);
  writeFileSync(join(folder, 'shown.json'), `${JSON.stringify(view)}\n`);
  // The export is these two, with the large file between them.
  writeFileSync(join(folder, 'export.head.bin'), zip.subarray(0, cut));
  writeFileSync(join(folder, 'export.tail.bin'), zip.subarray(cut + large.length));
} finally {
  await Promise.all([browser.close(), site.close(), sim.close()]);
}
