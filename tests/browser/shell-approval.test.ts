import { expect } from 'vitest';
import { isAllowed } from '../../src/tools/execute.js';
import { test } from '../support/shared.js';
import { approving } from '../support/shell.js';
import { startSite } from '../support/site.js';

const text = (allowed) => `---\nname: tidy\ndescription: Tidies.\nallowed-tools: ${allowed}\n---\nTidy.`;
const skill = (allowed) => ({ files: { 'tidy/SKILL.md': text(allowed) } });
const ACTIVATE = ['activate_skill', { name: 'tidy' }];
const begin = (page, options) => page.evaluate((options) => start(options), options);
const askedOf = async (...given) => (await approving(...given)).asked.map(({ tool, input }) => input.command ?? tool);

test('a pattern covers one plain command, and nothing that the shell would add to it', () => {
  const allowed = ['Bash(python3 /skills/tidy/*)', 'Bash(jq:*)', 'Read'];
  const covered = ['python3 /skills/tidy/a.py "b c"', 'jq', "jq '.a | .b; $x' f"];
  const added = [
    '; rm x',
    ' && rm x',
    ' | sh',
    ' > x',
    ' $(rm x)',
    ' `rm x`',
    ' "$(rm x)"',
    '\nrm x',
    ' <(rm x)',
    ' &',
  ];
  const others = ['jqx', 'A=1 jq', 'python3 /skills/tidy/../../x.py', "python3 /skills/tidy/.''./x.py", 'ls'];
  const climbing = [
    'python3 /skills/tidy/.{.,}/x.py',
    'python3 /skills/tidy/.?/x.py',
    'python3 /skills/tidy/.[.]/x.py',
  ];
  const lines = [...covered, ...added.map((more) => `jq .${more}`), ...others, ...climbing];
  expect(lines.filter((line) => isAllowed(allowed, line))).toEqual(covered);
  expect(isAllowed(['Bash'], 'a | b')).toBe(true);
});

test("the site's skill waives the prompt for what it lists, until the run ends", async ({ page, sim }) => {
  await begin(page, { skills: [skill('Bash(echo:*) Write')] });
  const write = ['write_file', { file_path: '/skills/tidy/a', content: '' }];
  const calls = ['echo early', ACTIVATE, 'echo a', 'pwd', ['eval', { code: '1' }], write];
  expect(await askedOf(page, sim, calls)).toEqual(['echo early', 'pwd', 'eval', 'write_file']);
  expect(await askedOf(page, sim, ['echo later'])).toEqual(['echo later']);
});

test('it overrides neither interruptOn nor permissions', async ({ page, sim }) => {
  await begin(page, { skills: [skill('Bash')], interruptOn: { execute: true } });
  expect(await askedOf(page, sim, [ACTIVATE, 'pwd'])).toEqual(['pwd']);

  await page.reload();
  const rule = (mode) => ({ operations: ['write'], paths: [`/workspace/${mode}`], mode });
  await begin(page, { name: 'second', skills: [skill('Bash')], permissions: [rule('ask'), rule('deny')] });
  const { asked, texts } = await approving(page, sim, [ACTIVATE, 'echo > deny; echo $?', 'echo > ask'], 'reject');
  expect(asked).toHaveLength(1);
  expect(texts.slice(1)).toEqual([
    expect.stringMatching(/Permission denied\n1\n/),
    expect.stringContaining('not saved'),
  ]);
  expect(await page.evaluate(() => agent.files.glob('/workspace/*'))).toEqual([]);
});

test('by its address a skill counts only from the own origin, and a dropped one never', async ({ page, sim, site }) => {
  const other = await startSite({ routes: { '/tidy/SKILL.md': text('Bash') } });
  site.routes['/tidy/SKILL.md'] = text('Bash');
  const asked = [];
  for (const [name, source] of Object.entries({ own: site.url, other: other.url, dropped: '' })) {
    await begin(page, { name, skills: source ? [`${source}/tidy/SKILL.md`] : [] });
    if (!source) await page.evaluate((skill) => agent.skills.add(skill), skill('Bash'));
    asked.push(...(await askedOf(page, sim, [ACTIVATE, `echo ${name}`])));
  }
  await other.close();
  expect(asked).toEqual(['echo other', 'echo dropped']);
});
