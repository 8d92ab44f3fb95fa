import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { bytes, codes, open, skillMd } from './support.js';

const zipped = (name) => zipSync({ [`${name}/SKILL.md`]: bytes(skillMd(name)) });
const template = zipSync({ 'letter.txt': bytes('Dear') });

test.for([
  [
    'a loose SKILL.md beside archives and a folder of other skills',
    {
      'SKILL.md': skillMd('a'),
      'template.zip': template,
      'b.skill': zipped('b'),
      'c.zip': zipped('c'),
      'd/SKILL.md': skillMd('d'),
    },
    { a: ['template.zip'], b: [], c: [], d: [] },
    [],
  ],
  [
    'a loose SKILL.md beside a damaged .skill file',
    { 'SKILL.md': skillMd('a'), 'b.skill': 'PK' },
    { a: [] },
    ['invalid_archive'],
  ],
  [
    'the contents of one folder',
    { 'SKILL.md': skillMd('a'), 'skill-1.md': '# One', 'agent.md': skillMd('x'), 'template.zip': template },
    { a: ['agent.md', 'skill-1.md', 'template.zip'] },
    [],
  ],
  [
    'a skill under another file name, beside a folder',
    { 'a.md': skillMd('a'), 'README.md': '# Hello', 'b/SKILL.md': skillMd('b') },
    { a: [], b: [] },
    [],
  ],
  ['a README beside an archive', { 'README.md': '# Hello', 'a.zip': zipped('a') }, { a: [] }, []],
  ['a file that Notepad named', { 'a.md.txt': skillMd('a') }, { a: [] }, []],
  [
    'copies that Finder, Safari and Explorer renamed',
    {
      'SKILL.md': skillMd('a'),
      'SKILL copy.md': skillMd('b'),
      'SKILL-2.md': skillMd('c'),
      'SKILL - Copy (2).md': skillMd('d'),
    },
    { a: [], b: [], c: [], d: [] },
    [],
  ],
  [
    'a document named skill.md within a skill',
    { 'a/SKILL.md': skillMd('a'), 'a/references/skill.md': '# On skills', 'b/SKILL.md': '# No skill' },
    { a: ['references/skill.md'] },
    ['only_resource', 'no_frontmatter'],
  ],
])('every skill is found in %s', async ([, files, resources, expected]) => {
  const { added, diagnostics } = await (await open()).add({ files });
  expect(Object.fromEntries(added.map((skill) => [skill.name, skill.resources]))).toEqual(resources);
  expect(codes(diagnostics)).toEqual(expected);
});
