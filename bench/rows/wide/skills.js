// Many skills: in the command, on a site, and installed. Functions that take `{ size }` run in the page.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ROOT } from '../../harness/lab.js';
import { atTwoSizes, inTabs } from './sizes.js';

/** The files of so many skills, by path: each has 2 kB of instructions and one reference. */
function skillFiles(length) {
  const skill = (_, n) => [
    [
      `skill-${n}/SKILL.md`,
      `---\nname: skill-${n}\ndescription: Handles topic${n}x. Use it when that comes up.\n---\n${'Do it well.\n'.repeat(170)}`,
    ],
    [`skill-${n}/references/notes.md`, `Notes ${n}\n`.repeat(100)],
  ];
  return Object.fromEntries(Array.from({ length }, skill).flat());
}

function command(...args) {
  const start = performance.now();
  const output = execFileSync(process.execPath, [join(ROOT, 'dist/node/cli.js'), ...args], { encoding: 'utf8' });
  return [performance.now() - start, output];
}

async function useSite({ time, check }, { size }) {
  const { agent, thread, call } = await (await import('/helpers/scripted.js')).scripted({ skills: ['/skills/'] });
  const [first, { text }] = await time(() => thread.send('Hi').result);
  check(text, 'Done.', 'reply');
  check((await agent.skills.list()).filter(({ name }) => name.startsWith('skill-')).length, size, 'number of skills');
  const [search, found] = await call('search_skills', { query: 'topic77x' });
  check(found.includes('skill-77'), true, 'search result');
  const [activate, body] = await call('activate_skill', { name: 'skill-77' });
  check(body.includes('Do it well.'), true, 'instructions');
  return { first, search, activate };
}

async function publish(lab, size) {
  const folder = mkdtempSync(join(tmpdir(), 'deeptab-bench-'));
  const [source, site] = [join(folder, 'source'), join(folder, 'site')];
  try {
    for (const [path, text] of Object.entries(skillFiles(size))) {
      mkdirSync(dirname(join(source, path)), { recursive: true });
      writeFileSync(join(source, path), text);
    }
    const [validate, checked] = command('validate', source);
    const [index, published] = command('index', source, site);
    for (const output of [checked, published]) assert.match(output.replaceAll(',', ''), new RegExp(` ${size} skills`));
    return { validate, index, ...(await inTabs(useSite)(lab, size, { folders: { '/skills/': site } })) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function install({ load, time, check }, { size }) {
  const agent = (await load()).createAgent();
  const files = await (await fetch('/files.json')).json();
  await agent.warm();
  const [add, { added }] = await time(() => agent.skills.add({ files }));
  check(added.length, size, 'number of skills');
  return { add };
}

async function useInstalled({ time, check }) {
  const { thread, call } = await (await import('/helpers/scripted.js')).scripted();
  const [first, { text }] = await time(() => thread.send('Hi').result);
  check(text, 'Done.', 'reply');
  const [activate, body] = await call('activate_skill', { name: 'skill-77' });
  check(body.includes('Do it well.'), true, 'instructions');
  return { first, activate };
}

/** The rows of this file. */
export const skillRows = {
  'skills-site': atTwoSizes(
    250,
    'skills',
    {
      validate: '`deeptab validate`',
      index: '`deeptab index`',
      first: 'Start to a first reply, with that index',
      search: 'A run with `search_skills`',
      activate: 'A run with `activate_skill`',
    },
    publish,
  ),
  'skills-added': atTwoSizes(
    250,
    'skills',
    {
      add: 'Install skills with `skills.add`',
      first: 'Start to a first reply with them, in a new tab',
      activate: 'A run that activates one',
    },
    (lab, size) =>
      inTabs(install, useInstalled)(lab, size, { routes: { '/files.json': JSON.stringify(skillFiles(size)) } }),
  ),
};
