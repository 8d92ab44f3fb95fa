import { zipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { INDEX_SCHEMA } from '../../src/skills/index-file.js';
import { bytes, codes, digest, host, open, published, skillMd, text } from './support.js';

const v1 = (path = '/skills') => ({
  [`${path}/index.json`]: JSON.stringify({
    skills: [{ name: 'rota', description: 'Plans.', files: ['SKILL.md', 'references/pots #1.md'] }],
  }),
  [`${path}/rota/SKILL.md`]: skillMd('rota'),
  [`${path}/rota/references/pots #1.md`]: 'Mint',
});
const index = (...skills) => JSON.stringify({ $schema: INDEX_SCHEMA, skills });
const zipped = zipSync({ 'rota/SKILL.md': bytes(skillMd('rota')), 'rota/scripts/run.py': bytes('print(1)') });
const html = (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html><p>App');

test('fetches the index, then the instructions, then a resource, each when it is needed', async () => {
  const site = await host(v1());
  const skills = await open({ sources: [`${site.url}/skills`] });
  expect(await skills.list()).toMatchObject([{ name: 'rota', resources: ['references/pots #1.md'], origin: 'site' }]);
  expect(await skills.prompt()).toContain('- rota: Plans.');
  expect(await skills.mount.list('/', false)).toMatchObject([{ path: '/rota' }]);
  expect(await skills.mount.list('/', true)).toHaveLength(2);
  expect(site.requests).toEqual(['/skills/index.json']);

  expect((await skills.activate('rota')).text).toContain('Steps of rota.');
  expect(site.requests.slice(1)).toEqual(['/skills/rota/SKILL.md']);
  expect(text(await skills.mount.read('/rota/references/pots #1.md'))).toBe('Mint');
  expect(await skills.mount.read('/rota/secret.txt')).toBeUndefined();
  expect(site.requests.slice(2)).toEqual(['/skills/rota/references/pots #1.md']);
});

test('takes the invocation flags from an index', async () => {
  const flags = {
    'disable-model-invocation': true,
    'argument-hint': '[pot]',
    'allowed-tools': 'Read Bash',
    metadata: { a: 'b' },
  };
  const site = await host(published({ rota: skillMd('rota') }, flags));
  const skills = await open({ sources: [`${site.url}/skills/`] });
  expect(await skills.list()).toMatchObject([
    { modelInvocable: false, argumentHint: '[pot]', allowedTools: ['Read', 'Bash'], metadata: { a: 'b' } },
  ]);
  expect(await skills.prompt()).toBe('');
});

test.each([
  ['a site with a v0.1 index', '/', v1('/.well-known/skills')],
  ['an index by its own address', '/skills/index.json', v1()],
  ['a site that answers HTML for what is missing', '/', { ...v1(''), '*': html }],
  ['one SKILL.md', '/rota/SKILL.md', v1('')],
  ["one skill's folder", '/rota/', v1('')],
  ['an archive', '/rota.skill', { '/rota.skill': zipped }],
  ['an archive with no extension', '/download', { '/download': zipped }],
  [
    'a site with a v0.2 index of archives',
    '/',
    {
      '/.well-known/agent-skills/index.json': index({
        name: 'rota',
        description: 'D',
        type: 'archive',
        url: '/a.zip',
        digest: digest(zipped),
      }),
      '/a.zip': zipped,
    },
  ],
])('loads %s, and still has it offline', async (_, path, files) => {
  const site = await host(files);
  const sources = [site.url + path];
  const skills = await open({ sources });
  expect((await skills.activate('rota')).text).toContain('Steps of rota.');
  expect(await skills.diagnostics()).toEqual([]);
  await skills.library.revalidate();

  site.close();
  const offline = await open({ sources, stored: skills.stored });
  expect((await offline.activate('rota')).text).toContain('Steps of rota.');
  await offline.library.revalidate();
  expect(await offline.diagnostics()).toMatchObject([{ severity: 'warning', code: 'unreachable' }]);
});

test('a lone SKILL.md can read the files that it names', async () => {
  const body = 'See [pots](pots.md), run `scripts/a.py`, and ignore https://x.example/references/b.md.';
  const site = await host({ '/r/SKILL.md': skillMd('rota', 'D', body), '/r/pots.md': 'Mint' });
  const skills = await open({ sources: [`${site.url}/r/SKILL.md`] });
  expect((await skills.list())[0].resources).toEqual(['pots.md', 'scripts/a.py']);
  expect(text(await skills.mount.read('/rota/pots.md'))).toBe('Mint');
});

test.each([
  ['not_found', /404/, {}],
  ['html_page', /HTML page/, { '*': html }],
  ['http_error', /503/, { '*': (response) => response.writeHead(503).end() }],
  ['invalid_index', /not JSON/, { '/skills/index.json': '{"skills": [,]}' }],
  ['invalid_index', /"skills" array/, { '/skills/index.json': '{}' }],
  ['unknown_schema', /v9/, { '/skills/index.json': '{"$schema": "v9", "skills": []}' }],
])('a source that fails with %s says so and spares the others', async (code, message, files) => {
  const site = await host(files);
  const skills = await open({ sources: [{ files: { 'a/SKILL.md': skillMd('a') } }, `${site.url}/skills/`] });
  expect(await skills.names()).toEqual(['a']);
  expect(await skills.diagnostics()).toEqual([
    { severity: 'error', code, path: `${site.url}/skills/index.json`, message: expect.stringMatching(message) },
  ]);
});

test('a bad index entry costs only itself', async () => {
  const good = { name: 'good', description: 'D', type: 'skill-md', url: 'x', digest: digest('') };
  const entries = [
    null,
    { ...good, type: 'oci' },
    { ...good, digest: 'md5:1' },
    { ...good, files: ['../up.md'] },
    { ...good, url: 'data:,x' },
    good,
  ];
  const site = await host({ '/index.json': index(...entries) });
  const skills = await open({ sources: [`${site.url}/index.json`] });
  expect(await skills.names()).toEqual(['good']);
  expect(codes(await skills.diagnostics())).toEqual([
    'invalid_entry',
    'unknown_type',
    'invalid_entry',
    'unsafe_path',
    'invalid_entry',
  ]);
});

test('content with a wrong digest is neither used nor kept', async () => {
  const site = await host({
    ...published({ rota: skillMd('rota') }),
    '/skills/rota/SKILL.md': skillMd('rota', 'D', 'Altered'),
  });
  const skills = await open({ sources: [`${site.url}/skills/`] });
  await expect(skills.activate('rota')).rejects.toThrow(/Wrong digest/);
  await expect(skills.mount.read('/rota/SKILL.md')).rejects.toThrow(/Wrong digest/);
  expect(codes(await skills.diagnostics())).toEqual(['digest_mismatch']);
  site.files['/skills/rota/SKILL.md'] = skillMd('rota');
  expect((await skills.activate('rota')).text).toContain('Steps of rota.');
  expect(await skills.diagnostics()).toEqual([]);
});

test('a skill that was published anew since the index was read still activates', async () => {
  const site = await host(published({ rota: skillMd('rota') }));
  const skills = await open({ sources: [`${site.url}/skills/`] });
  await skills.list();
  Object.assign(site.files, published({ rota: skillMd('rota', 'D', 'Second') }));
  expect((await skills.activate('rota')).text).toContain('Second');
});

test('a later visit fetches only what changed, and drops the old copy', async () => {
  const site = await host(published({ a: skillMd('a'), b: skillMd('b') }));
  const sources = [`${site.url}/skills/`];
  const first = await open({ sources });
  await Promise.all([first.activate('a'), first.activate('b')]);
  Object.assign(site.files, published({ a: skillMd('a'), b: skillMd('b', 'D', 'Second') }));
  site.requests.length = 0;

  const second = await open({ sources, stored: first.stored });
  await second.library.revalidate();
  await second.activate('a');
  expect((await second.activate('b')).text).toContain('Second');
  expect(site.requests).toEqual(['/skills/index.json', '/skills/b/SKILL.md']);
  expect(await first.stored.cache.list('/', true)).toHaveLength(3);
});

test('a file with no digest is looked at again on a later visit', async () => {
  const site = await host(v1());
  const sources = [`${site.url}/skills/`];
  const first = await open({ sources });
  await first.activate('rota');
  site.files['/skills/rota/SKILL.md'] = skillMd('rota', 'D', 'Second');
  expect((await (await open({ sources, stored: first.stored })).activate('rota')).text).toContain('Second');
});

test('a source that hangs holds nothing up, and its skills come later', async () => {
  const waiting = [];
  const site = await host({ '/skills/index.json': (response) => waiting.push(response) });
  const skills = await open({ sources: [`${site.url}/skills/`, { files: { 'a/SKILL.md': skillMd('a') } }] });
  expect(Object.keys((await skills.brief()).facts)).toEqual(['/a']);
  waiting[0].end(v1()['/skills/index.json']);
  await skills.library.revalidate();
  expect((await skills.brief()).announce({ added: ['/rota'], changed: [], removed: [] })).toContain('- rota: Plans.');
});

test('a later source wins, and the shadowed skill is reported', async () => {
  const site = await host(v1());
  const skills = await open({
    sources: [`${site.url}/skills/`, { files: { 'rota/SKILL.md': skillMd('rota', 'Later') } }],
  });
  expect(await skills.list()).toMatchObject([{ description: 'Later', source: 'inline' }]);
  expect(await skills.diagnostics()).toMatchObject([{ code: 'shadowed', path: `${site.url}/skills/` }]);
});

test('allowed-tools count only for a skill that the site vouches for', async () => {
  const content = skillMd('rota', 'D', 'Body', 'allowed-tools: Bash\n');
  const files = published({ rota: content });
  const away = await host(files);
  const own = await host({
    ...files,
    '/moved/index.json': (response) => response.writeHead(302, { location: `${away.url}/skills/index.json` }).end(),
  });
  const tools = async (source, change = async () => {}) => {
    const skills = await open({ sources: source ? [source] : [], origin: own.url });
    await change(skills);
    return (await skills.activate('rota')).use.allowedTools.length;
  };
  const inline = { files: { 'rota/SKILL.md': content } };
  expect(await tools(inline)).toBe(1);
  expect(await tools(`${own.url}/skills/`)).toBe(1);
  expect(await tools({ url: `${away.url}/skills/`, digest: digest(files['/skills/index.json']) })).toBe(1);
  expect(await tools(`${away.url}/skills/`)).toBe(0);
  expect(await tools(`${own.url}/moved/`)).toBe(0);
  expect(await tools(null, (skills) => skills.add(inline))).toBe(0);
  expect(await tools(null, (skills) => skills.add({ url: `${own.url}/skills/` }))).toBe(0);
  expect(await tools(inline, (skills) => skills.mount.write([{ path: '/rota/x.sh', data: bytes('x') }]))).toBe(0);
  await expect(tools({ url: `${away.url}/skills/`, digest: digest('other') })).rejects.toThrow(/no skill/);
});

test('skills that the user added from a URL follow it, but a removed one stays away', async () => {
  const site = await host(published({ a: skillMd('a'), b: skillMd('b') }));
  const first = await open();
  await first.add({ url: `${site.url}/skills/` });
  expect(site.requests).toEqual(['/skills/index.json']);
  await first.remove('b');
  Object.assign(site.files, published({ a: skillMd('a', 'D', 'Second'), b: skillMd('b', 'D', 'Second') }));
  const second = await open({ stored: first.stored });
  await second.library.revalidate();
  expect(await second.names()).toEqual(['a']);
  expect((await second.activate('a')).text).toContain('Second');
});

/** Stands in for GitHub's API and raw host. */
async function github(ref, files) {
  const tree = Object.entries(files).map(([path, content]) => ({
    path,
    type: 'blob',
    mode: '100644',
    sha: digest(content),
    size: content.length,
  }));
  const site = await host({
    [`/api.github.com/repos/o/garden/git/trees/${ref}`]: JSON.stringify({ sha: 's', truncated: false, tree }),
    ...Object.fromEntries(
      Object.entries(files).map(([path, content]) => [`/raw.githubusercontent.com/o/garden/${ref}/${path}`, content]),
    ),
  });
  const real = fetch;
  vi.stubGlobal('fetch', (url, init) => real(url.replace('https:/', site.url), init));
  onTestFinished(() => vi.unstubAllGlobals());
  return site;
}

const garden = {
  'README.md': 'Hi',
  'skills/a/SKILL.md': skillMd('a'),
  'skills/a/notes.md': 'Notes',
  'more/b/SKILL.md': skillMd('b'),
};

test.each([
  ['', 'HEAD', ['a', 'b']],
  ['.git', 'HEAD', ['a', 'b']],
  ['/tree/main/skills', 'main', ['a']],
  ['/tree/feature/x/skills/a/', 'feature/x', ['a']],
  ['/blob/main/skills/a/SKILL.md', 'main', ['a']],
])('reads github.com/o/garden%s, and resources only on demand', async (path, ref, names) => {
  const site = await github(ref, garden);
  const sources = [`https://github.com/o/garden${path}`];
  const skills = await open({ sources });
  expect(await skills.names()).toEqual(names);
  await skills.activate('a');
  expect(site.requests.filter((path) => path.startsWith('/raw'))).toHaveLength(names.length);
  expect(text(await skills.mount.read('/a/notes.md'))).toBe('Notes');

  site.requests.length = 0;
  await (await open({ sources, stored: skills.stored })).library.revalidate();
  expect(site.requests.filter((path) => path.startsWith('/raw'))).toEqual([]);
});

test("names a missing repository and GitHub's rate limit", async () => {
  const site = await github('main', garden);
  const skills = await open();
  const add = async () => (await skills.add({ url: 'https://github.com/o/other' })).diagnostics;
  expect(await add()).toMatchObject([{ code: 'not_found' }]);
  site.files['*'] = (response) => response.writeHead(403).end();
  expect(await add()).toMatchObject([{ code: 'rate_limited' }]);
});

const RAW = '/raw.githubusercontent.com/o/garden/HEAD';
const failing = (response) => response.writeHead(503).end();

test('a SKILL.md that GitHub fails to send keeps its copy from before', async () => {
  const site = await github('HEAD', garden);
  const skills = await open({ sources: ['https://github.com/o/garden'] });
  await skills.library.revalidate();
  const tree = '/api.github.com/repos/o/garden/git/trees/HEAD';
  site.files[tree] = site.files[tree].replace(digest('Hi'), 'newer');
  site.files[`${RAW}/more/b/SKILL.md`] = failing;
  await skills.library.revalidate(0);
  expect(codes(await skills.diagnostics())).toEqual(['http_error']);
  expect((await skills.activate('b')).text).toContain('Steps of b.');
});

test('an install from GitHub gives up, and stores nothing, when file after file fails', async () => {
  const paths = Array.from({ length: 100 }, (_, at) => `s${at}/SKILL.md`);
  const site = await github('HEAD', Object.fromEntries(paths.map((path, at) => [path, skillMd(`s${at}`)])));
  for (const path of paths.slice(1)) site.files[`${RAW}/${path}`] = failing;
  const skills = await open();
  const install = await skills.add({ url: 'https://github.com/o/garden' });
  expect(install).toMatchObject({ added: [], diagnostics: [{ code: 'http_error' }] });
  expect(site.requests.length).toBeLessThan(30);
});

test('reading many files stops asking a server that does not answer, and still gives the cached ones', async () => {
  const names = Array.from({ length: 50 }, (_, at) => `s${at}`);
  const site = await host(published(Object.fromEntries([...names, 'z'].map((name) => [name, skillMd(name)]))));
  const skills = await open({ sources: [`${site.url}/skills/`], origin: site.url });
  await skills.activate('z');
  for (const name of names) site.files[`/skills/${name}/SKILL.md`] = (response) => response.destroy();
  const read = [];
  for await (const [path] of skills.mount.readMany(await skills.mount.list('/', true))) read.push(path);
  expect(read).toEqual(['/z/SKILL.md']);
  expect(site.requests.length).toBeLessThan(20);
});

test('adding an empty index says so', async () => {
  const site = await host({ '/skills/index.json': index() });
  expect(codes((await (await open()).add({ url: `${site.url}/skills/` })).diagnostics)).toEqual(['no_skills']);
});
