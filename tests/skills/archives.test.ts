import { gzipSync } from 'node:zlib';
import { Zip, ZipDeflate, zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/protocol/limits.js';
import { unpack } from '../../src/skills/archives.js';
import { bytes, codes, open, skillMd, text } from './support.js';

const zip = (files, options?) =>
  zipSync(
    Object.fromEntries(
      Object.entries(files).map(([path, data]) => [path, typeof data === 'string' ? bytes(data) : data]),
    ),
    options,
  );
const tar = (files) =>
  packTar(
    Object.entries(files).map(([name, body]) =>
      typeof body === 'string'
        ? { header: { name, size: bytes(body).length }, body }
        : { header: { name, size: 0, ...body } },
    ),
  );
const tgz = async (files) => gzipSync(await tar(files));
const rota = (prefix, slash = '/') => ({
  [`${prefix}SKILL.md`]: skillMd('rota'),
  [`${prefix}references${slash}화분.md`]: 'Mint',
});

/** Clears the flag that says names are UTF-8, as Finder leaves it. */
function unflagged(archive) {
  const copy = Buffer.from(archive);
  for (const [signature, flag] of [
    ['PK\x03\x04', 7],
    ['PK\x01\x02', 9],
  ]) {
    for (let at = copy.indexOf(signature); at >= 0; at = copy.indexOf(signature, at + 1)) copy[at + flag] &= ~8;
  }
  return copy;
}

test.each([
  ['wrapped.zip', () => zip(rota('rota/'))],
  ['flat.skill', () => zip(rota(''))],
  [
    'Finder.zip',
    () => unflagged(zip({ 'rota/': '', ...rota('rota/'), '__MACOSX/rota/._SKILL.md': 'x', 'rota/.DS_Store': 'x' })),
  ],
  ['decomposed.zip', () => zip({ 'SKILL.md': skillMd('rota'), ['references/화분.md'.normalize('NFD')]: 'Mint' })],
  ['Windows.ZIP', () => zip({ ...rota('rota\\', '\\'), 'rota\\references\\': '' })],
  ['repo.tar.gz', () => tgz(rota('garden-main/skills/rota/'))],
  ['dot.tgz', () => tgz({ './': { type: 'directory' }, ...rota('./'), './._SKILL.md': 'x' })],
  ['plain.tar', () => tar(rota('rota/'))],
  ['misnamed.zip', () => tgz(rota(''))],
  ['download', () => zip(rota(''))],
  [
    'linked.tar.gz',
    () =>
      tgz({
        'rota/SKILL.md': skillMd('rota'),
        'shared/화분.md': 'Mint',
        'rota/references': { type: 'symlink', linkname: '../shared' },
      }),
  ],
  [
    'linked.zip',
    () =>
      zip({
        'rota/SKILL.md': skillMd('rota'),
        'a.md': 'Mint',
        'rota/references/화분.md': [bytes('../../a.md'), { os: 3, attrs: 0o120777 << 16 }],
      }),
  ],
])('%s gives the same skill', async (name, make) => {
  const skills = await open();
  const { added, diagnostics } = await skills.add({ files: { [name]: new Blob([await make()]) } });
  expect(diagnostics).toEqual([]);
  expect(added).toMatchObject([{ name: 'rota', resources: ['references/화분.md'] }]);
  expect(text(await skills.mount.read('/rota/references/화분.md'))).toBe('Mint');
});

function damaged() {
  const archive = Buffer.from(zip(rota(''), { level: 0 }));
  archive.write('Mist', archive.indexOf('Mint'));
  return archive;
}

test.each([
  ['unsafe_path', /\.\.\/up\.md/, () => zip({ ...rota(''), '../up.md': 'x' })],
  ['unsafe_path', /up\.md/, () => zip({ ...rota(''), 'a\\..\\..\\up.md': 'x' })],
  ['unsafe_path', /\/top\.md/, () => tgz({ ...rota(''), '/top.md': 'x' })],
  ['unsafe_path', /link out/, () => tgz({ ...rota(''), out: { type: 'symlink', linkname: '../up.md' } })],
  ['limit_exceeded', /limits\.dropBytes/, () => zip({ ...rota(''), big: new Uint8Array(2e6) })],
  ['limit_exceeded', /limits\.dropBytes/, () => tgz({ ...rota(''), big: ' '.repeat(2e6) })],
  ['limit_exceeded', /limits\.skillFiles/, () => zip({ ...rota(''), a: '', b: '' })],
  ['invalid_archive', /cannot be read/, () => zip(rota('')).slice(0, -30)],
  ['invalid_archive', /cannot be read/, async () => (await tgz(rota(''))).subarray(0, -30)],
  ['invalid_archive', /cannot be read/, damaged],
  ['html_page', /HTML/, () => '<!doctype html>'],
  ['no_skills', /No SKILL\.md/, () => zip({ 'notes.txt': 'x' })],
])('refuses an archive with %s (%s), and stores nothing', async (code, message, make) => {
  const skills = await open({ limits: { dropBytes: 1e6, skillFiles: 3 } });
  const { added, diagnostics } = await skills.add({ files: { 'a.zip': await make() } });
  expect(added).toEqual([]);
  expect(diagnostics).toMatchObject([{ severity: 'error', code, message: expect.stringMatching(message) }]);
  expect(await skills.stored.user.list('/', true)).toEqual([]);
});

test('takes archives, folders and lone files together, and leaves an archive in a skill packed', async () => {
  const skills = await open();
  const files = {
    'a.skill': zip(rota('')),
    'broken.zip': 'x',
    'b/SKILL.md': skillMd('b'),
    'b/data.zip': zip(rota('')),
    'SKILL (2).md': skillMd('c'),
  };
  const { added, diagnostics } = await skills.add({ files });
  expect(added.map(({ name }) => name).sort()).toEqual(['b', 'c', 'rota']);
  expect(added.find(({ name }) => name === 'b').resources).toEqual(['data.zip']);
  expect(codes(diagnostics)).toEqual(['invalid_archive']);
});

test('reads a zip that was written as a stream', async () => {
  const parts = [];
  const archive = new Zip((_, part) => parts.push(part));
  const entry = new ZipDeflate('SKILL.md');
  archive.add(entry);
  entry.push(bytes('Mint'), true);
  archive.end();
  expect(text((await unpack(new Blob(parts), 'a.zip', DEFAULT_LIMITS, 'skill')).get('SKILL.md'))).toBe('Mint');
});

test('an exported skill installs elsewhere with the same bytes', async () => {
  const binary = Uint8Array.from({ length: 256 }, (_, at) => at);
  const [first, second] = [await open(), await open()];
  await first.add({ files: { ...rota('rota/'), 'rota/assets/a.bin': binary } });
  const file = await first.export('rota');
  expect(file.name).toBe('rota.skill');
  expect((await second.add({ files: { [file.name]: file } })).diagnostics).toEqual([]);
  expect(await second.mount.read('/rota/assets/a.bin')).toEqual(binary);
});

test('opens the archives in an archive, and reports deeper ones', async () => {
  const skills = await open();
  const all = zip({
    'all/rota.skill': zip(rota('rota/')),
    'all/b.zip': zip({ 'SKILL.md': skillMd('b'), 'data.zip': zip(rota('')) }),
    'all/deep.zip': zip({ 'c.zip': zip({ 'SKILL.md': skillMd('c') }) }),
  });
  const { added, diagnostics } = await skills.add({ files: { 'all.zip': all } });
  expect(added).toMatchObject([{ name: 'b', resources: ['data.zip'] }, { name: 'rota' }]);
  expect(diagnostics).toMatchObject([{ code: 'archive_skipped', path: 'all.zip/all/deep.zip/c.zip' }]);
});
