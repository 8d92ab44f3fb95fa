import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { ask, call, seed, test, textAt, useTools } from '../support/browser.js';

const PNG = [
  ...Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
    'base64',
  ),
];

test.for(['127.0.0.1', 'insecure.test'])(
  'bytes stay bytes across a reload on %s, small and large',
  async (host, { page, site }) => {
    await page.goto(site.url.replace('127.0.0.1', host));
    await page.evaluate(async () => {
      await start();
      const large = Uint8Array.from({ length: 3_000_000 }, (_, index) => index % 251);
      await agent.files.writeAll({ large, view: large.subarray(250, 253), blob: new Blob([large]), empty: '' });
    });
    await page.reload();
    const found = await page.evaluate(async () => {
      await start();
      const intact = async (path) => (await agent.files.read(path)).every((byte, index) => byte === index % 251);
      const sizes = (await agent.files.list()).map(({ size }) => size);
      return [
        await intact('large'),
        await intact('blob'),
        [...(await agent.files.read('view'))],
        await agent.files.readText('empty'),
        sizes,
      ];
    });
    expect(found).toEqual([true, true, [250, 0, 1], '', [3_000_000, 0, 3_000_000, 3]]);
  },
);

test('replacing or removing a large file frees its place in OPFS', async ({ page }) => {
  const counts = await page.evaluate(async () => {
    await start();
    const count = async () => {
      const [folder] = await Array.fromAsync((await navigator.storage.getDirectory()).values());
      return (await Array.fromAsync(folder.keys())).length;
    };
    await agent.files.write('d/large', new Uint8Array(2 ** 20));
    await agent.files.write('d/large', new Uint8Array(2 ** 21));
    const replaced = await count();
    await agent.files.remove('d');
    return [replaced, await count()];
  });
  expect(counts).toEqual([1, 0]);
});

test('a bad path or size refuses the whole write', async ({ page }) => {
  const codes = await page.evaluate(async () => {
    await start({ limits: { fileBytes: 4 } });
    await agent.files.write('dir/file', '1234');
    const many = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`many/${index}`, '']));
    const bad = [
      { '../../x': '' },
      { dir: '' },
      { 'dir/file/x': '' },
      { ...many, dir: '' },
      { '/workspace': '' },
      { 'a\0b': '' },
      { big: '12345' },
      { odd: 7 },
    ];
    const failures = await Promise.all(bad.map((files) => failure(agent.files.writeAll({ good: '', ...files }))));
    return [
      failures.map(({ code }) => code),
      await agent.files.glob('**'),
      (await failure(agent.files.read('none'))).code,
    ];
  });
  expect(codes).toEqual([
    [...Array(6).fill('invalid_path'), 'limit_exceeded', 'invalid_input'],
    ['/workspace/dir/file'],
    'not_found',
  ]);
});

test('lists a directory of more files than one read takes', async ({ page }) => {
  const names = ['a', 'a.txt', 'a0', 'b'].flatMap((dir) =>
    Array.from({ length: 700 }, (_, index) => [`${dir}/${index}`, 'x']),
  );
  await seed(page, Object.fromEntries([...names, ...names.slice(0, 1500).map((_, index) => [`f${index}`, 'x'])]));
  const listed = await page.evaluate(() => agent.files.list());
  expect(listed).toHaveLength(1504);
  expect(listed.slice(0, 4).map(({ path }) => path)).toEqual(
    ['a', 'a.txt', 'a0', 'b'].map((name) => `/workspace/${name}`),
  );
  expect(await page.evaluate(async () => (await agent.files.grep('x')).length)).toBe(4300);
});

test('paging with read_file loses nothing, even after a very long line', async ({ page, sim }) => {
  const lines = ['first', '물🌱'.repeat(40_000), '', ...Array.from({ length: 30 }, (_, index) => `line ${index}`)];
  await seed(page, { 'long.txt': `\ufeff${lines.join('\r\n')}\r\n` });
  const read = [];
  sim.respond((request) => {
    const text = toolResults(request)[0]?.text ?? 'offset=0.]';
    for (const [, line, row] of text.matchAll(/^ *(\d+)(?:\.\d+)?\t(.*)$/gm))
      read[line - 1] = (read[line - 1] ?? '') + row;
    const offset = /offset=(\d+)\.\]$/.exec(text)?.[1];
    return offset ? call('read_file', { file_path: 'long.txt', offset: Number(offset), limit: 7 }) : 'Done.';
  });
  await ask(page);
  expect(read).toEqual(lines);
});

test('images and PDFs go to the model by what they are, and other binaries are refused', async ({ page, sim }) => {
  await seed(page, { 'photo.jpg': PNG, 'doc.pdf': '%PDF-1.4\n1 0 obj<</Type/Page>>endobj\n%%EOF', 'a.bin': [1, 0, 2] });
  const results = await useTools(
    page,
    sim,
    ['photo.jpg', 'doc.pdf', 'a.bin'].map((file_path) => ['read_file', { file_path }]),
  );
  const sent = (index) => sim.requests[index].body.messages.at(-1).content[0].content[0];
  expect(sent(1)).toEqual({
    type: 'image',
    source: { type: 'base64', media_type: 'image/png', data: Buffer.from(PNG).toString('base64') },
  });
  expect(sent(2)).toMatchObject({ type: 'document', source: { media_type: 'application/pdf' } });
  expect(results[2]).toMatchObject({ isError: true, text: expect.stringContaining('binary') });
});

test('edit_file keeps line endings and the byte order mark, and refuses what it would damage', async ({
  page,
  sim,
}) => {
  await seed(page, { 'a.txt': '\ufeffone\r\ntwo\r\ntwo\r\n', 'latin.txt': [99, 97, 102, 233] });
  const edit = (file_path, old_string, new_string) => ['edit_file', { file_path, old_string, new_string }];
  const results = await useTools(page, sim, [
    edit('a.txt', 'two', 'x'),
    edit('a.txt', 'one\ntwo', '$&\n1\n2'),
    edit('latin.txt', 'c', 'k'),
  ]);
  expect(results.map(({ isError }) => isError)).toEqual([true, false, true]);
  expect(results[0].text).toContain('2 times');
  expect(await textAt(page, 'a.txt')).toBe('\ufeff$&\r\n1\r\n2\r\ntwo\r\n');
});

test('edits of one file all land, from one reply and from two tabs', async ({ page, context, site, sim }) => {
  const words = (tab) => Array.from({ length: 8 }, (_, index) => `${tab}${index};`);
  await seed(page, { 'a.txt': [...words('a'), ...words('b')].join('') });
  sim.respond(({ messages }) => {
    const edits = words(messages[0].content[0].text).map((word) => ({
      name: 'edit_file',
      input: { file_path: 'a.txt', old_string: word, new_string: word.toUpperCase() },
    }));
    return messages.length > 1 ? 'Done.' : { calls: edits };
  });
  const other = await context.newPage();
  await other.goto(site.url);
  await other.evaluate(() => start().then(() => agent.warm()));
  await Promise.all(
    [page, other].map((tab, index) => tab.evaluate((id) => agent.thread(id).send(id).result, 'ab'[index])),
  );
  expect(await textAt(page, 'a.txt')).toBe([...words('A'), ...words('B')].join(''));
});

test('ls, glob, grep and delete', async ({ page, sim }) => {
  await seed(page, {
    'a.md': 'price (USD)\r\nplain\n',
    'src/[id]/b.ts': 'let price = 1',
    'src/.c.ts': `${'a'.repeat(5000)}!`,
  });
  const results = await useTools(page, sim, [
    ['ls', {}],
    ['glob', { pattern: '**/*.{ts,tsx}' }],
    ['glob', { pattern: '*', path: 'src/[id]' }],
    ['grep', { pattern: 'price (USD)' }],
    ['grep', { pattern: '^(let|plain)\\b', output_mode: 'files_with_matches' }],
    ['grep', { pattern: 'price', glob: '*.ts', output_mode: 'count' }],
    ['grep', { pattern: '^(a+)+$' }],
    ['delete', { file_path: 'src' }],
    ['ls', { path: 'src' }],
  ]);
  expect(results.map(({ text }) => text.replaceAll('/workspace/', ''))).toEqual([
    'a.md (19 bytes)\nsrc/',
    'src/.c.ts\nsrc/[id]/b.ts',
    'src/[id]/b.ts',
    'a.md:1: price (USD)',
    'a.md\nsrc/[id]/b.ts',
    'src/[id]/b.ts: 1',
    'No matches.',
    'Deleted src.',
    expect.stringContaining('does not exist'),
  ]);
});

test('attachments are saved without replacing earlier ones', async ({ page, sim }) => {
  sim.reply('Got them.');
  const parts = await page.evaluate(async () => {
    await start();
    const files = ['a.txt', 'a.txt', '../b', '..'].map((name) => new File([name], name));
    await agent.thread('t').send('', { files }).result;
    return (await agent.thread('t').messages())[0].parts;
  });
  expect(parts.map(({ path }) => path)).toEqual(
    ['a.txt', 'a-2.txt', '.._b', '_'].map((name) => `/workspace/uploads/${name}`),
  );
  expect(await textAt(page, 'uploads/.._b')).toBe('../b');
});
