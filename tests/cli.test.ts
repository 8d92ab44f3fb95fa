import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { describe, expect } from 'vitest';
import { toolResults } from '../src/testing/index.js';
import { ask, call, test, useTools } from './support/browser.js';
import { folder } from './support/chat.js';
import { ROOT } from './support/site.js';

const skill = (name, more = '') => `---\nname: ${name}\ndescription: Does ${name}.\n${more}---\nBody of ${name}.\n`;

function deeptab(cwd, line, env = {}) {
  const args = [join(ROOT, 'dist/node/cli.js'), ...line.split(' ').filter(Boolean)];
  return spawnSync(process.execPath, args, { cwd, encoding: 'utf8', env: { ...process.env, ...env } });
}

const contents = (...path) =>
  Object.fromEntries(readdirSync(join(...path)).map((name) => [name, readFileSync(join(...path, name), 'latin1')]));
const entries = (root, out = 'out') => JSON.parse(readFileSync(join(root, out, 'index.json'), 'utf8')).skills;
const unzip = (root, { url }) => unzipSync(readFileSync(join(root, 'out', url)));

describe('validate', () => {
  test('names file and line, and fails on faults that the browser would forgive', () => {
    const root = folder({
      'skills/good/SKILL.md': skill('good'),
      'skills/colon/SKILL.md': '---\nname: colon\n\ndescription: Use when: asked\n---\n',
      'skills/tools/SKILL.md': skill('tools', 'allowed-tools: [Read]\n'),
      'skills/z/tools/SKILL.md': skill('tools'),
    });
    const { status, stdout } = deeptab(root, 'validate skills');
    expect(status).toBe(1);
    expect(stdout).toMatch(/^skills\/colon\/SKILL.md:4: error: .*unquoted colon.*\[invalid_yaml\]$/m);
    expect(stdout).toContain('Checked 4 skills: 2 errors, 1 warning.');
    expect(JSON.parse(deeptab(root, 'validate skills --json').stdout)).toMatchObject({
      valid: false,
      skills: [{ valid: false }, { path: 'skills/good/SKILL.md', valid: true }, { valid: false }, { valid: true }],
      diagnostics: [
        { severity: 'error', code: 'invalid_yaml', path: 'skills/colon/SKILL.md', line: 4 },
        { severity: 'warning', code: 'shadowed', path: 'skills/tools/SKILL.md' },
        { severity: 'error', code: 'tools_not_text', path: 'skills/tools/SKILL.md', line: 4 },
      ],
    });
  });

  test('fails on a control character in the frontmatter', () => {
    const root = folder({ 'a/SKILL.md': skill('a', 'license: MIT\0\n') });
    expect(deeptab(root, 'validate a').stdout).toMatch(/SKILL.md:4: error: .*control_character/);
  });

  test('only warns of what the specification does not forbid', () => {
    const root = folder({
      'a/SKILL.md': `\uFEFF${skill('a', 'user-invocable: false\nowner: me\n')}`.replaceAll('\n', '\r\n'),
    });
    expect(deeptab(root, 'validate a')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('0 errors, 3 warnings'),
    });
  });

  test('matches the name with the folder, however the skill is named on the command line', () => {
    const root = folder({ 'a/SKILL.md': skill('b') });
    for (const [cwd, target] of [
      ['', 'a'],
      ['', 'a/'],
      ['', 'a/SKILL.md'],
      ['a', '.'],
      ['a', 'SKILL.md'],
    ])
      expect(deeptab(join(root, cwd), `validate ${target}`).stdout).toMatch(/SKILL.md:2: error: .*name_mismatch/);
  });

  test('fails on a folder with no skill, and escapes control characters', () => {
    const root = folder({ 'none/README.md': '', 'a/SKILL.md': skill('a', '"\\e[2J": x\n') });
    expect(deeptab(root, 'validate none a')).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/\\x1b\[2j[^]*no_skills/),
    });
  });
});

test.for([
  ['', 'Usage'],
  ['index a', 'Usage'],
  ['validate a --jsn', '--jsn'],
  ['validate missing', 'no folder missing'],
  ['index a/notes.txt out', 'is a file'],
  ['index a a/out/deep', 'inside the skill'],
  ['index . a', 'inside the skill'],
  ['index a link/out', 'inside the skill'],
])('"%s" exits with 2, says why and writes nothing', ([line, cause]) => {
  const root = folder({ 'a/SKILL.md': skill('a'), 'a/notes.txt': '' });
  symlinkSync('a', join(root, 'link'));
  expect(deeptab(root, line)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect([readdirSync(root), readdirSync(join(root, 'a'))]).toEqual([
    ['a', 'link'],
    ['SKILL.md', 'notes.txt'],
  ]);
});

describe('index', () => {
  const FLAGS =
    'disable-model-invocation: true\nuser-invocable: false\nargument-hint: "[day]"\ncontext: fork\nagent: Plan\n';
  const FIELDS = 'license: MIT\ncompatibility: Any\nallowed-tools: Bash(git add:*) Read\nmetadata:\n  version: 1.10\n';
  const SKILLS = {
    'skills/README.md': 'Not in a skill',
    'skills/lone/SKILL.md': skill('lone', FLAGS + FIELDS),
    'skills/.curated/rota/SKILL.md': skill('rota'),
    'skills/.curated/rota/references/화분.md': 'Three pots',
    'skills/.curated/rota/empty.txt': '',
  };

  test('publishes what the browser lists from one request, verifies and reads', async ({ page, site }) => {
    const root = folder(SKILLS);
    expect(deeptab(root, 'index skills out').status).toBe(0);
    expect(entries(root).map(({ type }) => type)).toEqual(['archive', 'skill-md']);
    for (const { url, digest } of entries(root))
      expect(digest).toBe(
        `sha256:${createHash('sha256')
          .update(readFileSync(join(root, 'out', url)))
          .digest('hex')}`,
      );

    site.folders['/skills/'] = join(root, 'out');
    const listed = await page.evaluate(() => start({ skills: ['/skills/'] }).then(() => agent.skills.list()));
    expect(site.hits.filter((path) => path.startsWith('/skills/'))).toEqual(['/skills/index.json']);
    expect(listed.find(({ name }) => name === 'rota').resources).toEqual(['empty.txt', 'references/화분.md']);
    expect(listed.find(({ name }) => name === 'lone')).toMatchObject({
      modelInvocable: false,
      userInvocable: false,
      argumentHint: '[day]',
      context: 'fork',
      agent: 'Plan',
      license: 'MIT',
      compatibility: 'Any',
      allowedTools: ['Bash(git add:*)', 'Read'],
      metadata: { version: '1.10' },
    });
    const read = (path) => page.evaluate((path) => agent.files.readText(path), path);
    expect(await read('/skills/rota/references/화분.md')).toBe('Three pots');
    expect(await read('/skills/lone/SKILL.md')).toBe(SKILLS['skills/lone/SKILL.md']);
  });

  test('gives the same bytes whatever the place, dates, modes and time zone', () => {
    const [one, other] = [folder(SKILLS), folder(Object.fromEntries(Object.entries(SKILLS).reverse()))];
    utimesSync(join(other, 'skills/.curated/rota/SKILL.md'), 1e9, 1e9);
    chmodSync(join(other, 'skills/.curated/rota/empty.txt'), 0o700);
    deeptab(one, 'index skills out', { TZ: 'Asia/Seoul' });
    deeptab(other, 'index skills out', { TZ: 'America/Lima' });
    expect(contents(other, 'out')).toEqual(contents(one, 'out'));
  });

  test('leaves out secrets and links that leave the folder, and says so', () => {
    const secrets = ['.env', '.env.local', '.npmrc', '.aws', 'keys/id_rsa', 'keys/site.PEM', 'prod.env'];
    const root = folder({
      ...Object.fromEntries(
        [...secrets, '.git/config', 'node_modules/x.js'].map((path) => [`skills/a/${path}`, 'SECRET']),
      ),
      'outside/SKILL.md': skill('outside'),
      'skills/.git/config': 'SECRET',
      'skills/shared/style.md': 'Shared',
      'skills/a/SKILL.md': skill('a'),
      'skills/a/.env.example': 'KEY=',
    });
    const links = { away: '../../outside', env: '.env', git: '../.git/config', loop: '..', broken: 'nowhere' };
    for (const [name, target] of Object.entries({ ...links, shared: '../shared' }))
      symlinkSync(target, join(root, 'skills/a', name));
    symlinkSync('a', join(root, 'skills/again'));

    const { status, stdout } = deeptab(root, 'index skills out');
    expect(status).toBe(0);
    expect(entries(root)).toHaveLength(1);
    expect(Object.keys(unzip(root, entries(root)[0]))).toEqual(['.env.example', 'SKILL.md', 'shared/style.md']);
    const warned = stdout.match(/(?<=^skills\/a\/)\S+(?=: warning)/gm);
    expect(new Set(warned)).toEqual(new Set([...secrets, ...Object.keys(links)]));
  });

  test('replaces and removes its own files and no others, also in the folder that it reads', () => {
    const root = folder({
      'out/notes.txt': 'Mine',
      'out/a/SKILL.md': skill('a'),
      'out/a/x.md': '',
      'out/b/SKILL.md': skill('b'),
    });
    deeptab(root, 'index out out');
    const [old, edited] = entries(root).map(({ url }) => url);
    writeFileSync(join(root, 'out', edited), 'Now mine');
    writeFileSync(join(root, 'out/a/x.md'), 'Changed');
    rmSync(join(root, 'out/b'), { recursive: true });
    expect(deeptab(root, 'index out out').stdout).toContain('1 skill in out/index.json: 0 errors, 0 warnings');
    const kept = ['.deeptab-index.json', 'a', 'index.json', 'notes.txt', edited, entries(root)[0].url];
    expect(new Set(readdirSync(join(root, 'out')))).toEqual(new Set(kept));
    expect(kept).not.toContain(old);
  });

  test('changes nothing if a file of someone else is in the way', () => {
    const root = folder({ ...SKILLS, 'out/index.json': '{"skills":[]}' });
    expect(deeptab(root, 'index skills out')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('did not write out/index.json'),
    });
    expect(contents(root, 'out')).toEqual({ 'index.json': '{"skills":[]}' });
  });

  test('publishes the skills that load and fails for the others; with none it keeps the last output', () => {
    const root = folder({ 'skills/a/skill.md': skill('../A b'), 'skills/bad/SKILL.md': 'No frontmatter' });
    expect(deeptab(root, 'index skills out')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('bad/SKILL.md:1: error'),
    });
    expect(entries(root)).toMatchObject([{ name: '../A b', url: expect.stringMatching(/^A-b-[\w-]+\.md$/) }]);
    const before = contents(root, 'out');
    expect(deeptab(root, 'index skills/bad out').status).toBe(1);
    expect(contents(root, 'out')).toEqual(before);
  });
});

describe('assets', () => {
  test('copies all that a page with default-src self needs', async ({ page, sim, site }) => {
    const root = folder();
    expect([1, 2].map(() => deeptab(root, 'assets vendor').status)).toEqual([0, 0]);
    site.folders['/vendor/'] = join(root, 'vendor');
    site.routes['/'] = {
      headers: { 'content-security-policy': `default-src 'self'; connect-src ${sim.url}` },
      body: '<body>',
    };
    await page.reload();
    sim.reply(call('write_file', { file_path: 'a.txt', content: 'fern' }), call('grep', { pattern: 'f.rn' }), 'Done');
    await ask(page, 'Go', { assets: '/vendor/' });
    expect(toolResults(sim.requests[2])[0].text).toContain('fern');
    expect(site.hits).toContain('/vendor/assets/regex.js');
  });

  test('copies Pyodide where it is installed, and Python then runs from the copy', async ({ page, sim, site }) => {
    const root = folder();
    expect(deeptab(root, 'assets vendor').stdout).toMatch(/To host Python too, install pyodide@/);
    symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
    expect(deeptab(root, 'assets vendor').status).toBe(0);
    site.folders['/vendor/'] = join(root, 'vendor');
    site.routes['/'] = {
      headers: { 'content-security-policy': `default-src 'self'; connect-src 'self' ${sim.url}` },
      body: '<body>',
    };
    await page.reload();
    const options = { assets: '/vendor/', interruptOn: { execute: false } };
    const [result] = await useTools(page, sim, [['execute', { command: 'python3 -c "print(6 * 7)"' }]], options);
    expect(result.text).toBe('42\n');
  });

  test('does not replace a worker of the site’s own', () => {
    const root = folder({ 'public/assets/worker.js': 'Mine' });
    expect(deeptab(root, 'assets public').status).toBe(2);
    expect(contents(root, 'public/assets')).toEqual({ 'worker.js': 'Mine' });
  });
});
