import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/protocol/limits.js';
import { BUILT_IN_TEXT } from '../../src/skills/built-in.js';
import { BUILT_IN } from '../../src/skills/library.js';
import { parseSkill } from '../../src/skills/parse.js';
import { cases } from './cases.json';
import { bytes, codes, open } from './support.js';

const parse = (frontmatter) => parseSkill(bytes(`---\nname: rota\n${frontmatter}\n---\nBody`));

describe('skills as people publish them', () => {
  test.each(cases)('$id', async ({ files, expect: wanted }) => {
    const skills = await open();
    const { added, diagnostics } = await skills.add({ files });
    expect(added.map(({ name }) => name).sort()).toEqual(wanted.skills ?? (wanted.loads ? [wanted.name] : []));
    if (!wanted.code) expect(diagnostics).toEqual([]);
    else expect(codes(diagnostics)).toContain(wanted.code);
    if (!wanted.loads) return expect(diagnostics[0].severity).toBe('error');

    const skill = added.find(({ name }) => name === wanted.name);
    for (const key of ['description', 'allowedTools', 'metadata', 'resources']) {
      if (key in wanted) expect(skill[key]).toEqual(wanted[key]);
    }
    expect((await skills.expand(`/${wanted.name}`))?.text ?? '').toContain(wanted.bodyIncludes ?? '');
    expect((await skills.prompt()).includes(`- ${wanted.name}: `)).toBe(wanted.inCatalog ?? true);
  });
});

test.each([
  ['description: *Bold* start', '*Bold* start'],
  ['description: !important first', '!important first'],
  ['description: [Beta] Plans', '[Beta] Plans'],
  ['description: [Beta]', '[Beta]'],
  ['description: "Says "hi" twice"', 'Says "hi" twice'],
  ["description: 'It's fine'", "It's fine"],
  ['description: "Reads C:\\Users\\me"', 'Reads C:\\Users\\me'],
  ['description: "Quoted" and more', '"Quoted" and more'],
  ['description:Tight', 'Tight'],
  ['description: First\nsecond line', 'First second line'],
  ['description: >\nNot indented', 'Not indented'],
  ['description:\n  Use when: it rains', 'Use when: it rains'],
  ['description: Pot #4 first\n  and more', 'Pot #4 first and more'],
  ['description: #1 planner', '#1 planner'],
  ['Description: Capital key', 'Capital key'],
])('keeps all the text of %j, and warns', (line, description) => {
  const { meta, diagnostics } = parse(`${line}\nlicense: MIT`);
  expect(meta).toMatchObject({ name: 'rota', description, license: 'MIT' });
  expect(diagnostics).toMatchObject([{ severity: 'warning', line: 3 }]);
});

test('repairs one nested entry and keeps its neighbours', () => {
  const { meta, diagnostics } = parse('description: D\nmetadata:\n  author: Mina\n  note: see: this\nlicense: a: b');
  expect(meta).toMatchObject({ metadata: { author: 'Mina', note: 'see: this' }, license: 'a: b' });
  expect(diagnostics.map(({ line }) => line)).toEqual([6, 7]);
});

test('a comment after a description stays a comment', () => {
  expect(parse('description: Plans # todo')).toMatchObject({ meta: { description: 'Plans' }, diagnostics: [] });
});

test('names the encoding of a file that is not UTF-8', () => {
  const source = '---\nname: rota\ndescription: Purée\n---\n';
  const wide = parseSkill(Buffer.from(`\uFEFF${source}`, 'utf16le'));
  expect(wide.diagnostics).toMatchObject([{ severity: 'error', code: 'not_utf8' }]);
  expect(parseSkill(Buffer.from(source, 'latin1')).diagnostics).toMatchObject([{ code: 'not_utf8', line: 3 }]);
  expect(parseSkill(bytes(`${source}Replace each \uFFFD.`)).diagnostics).toEqual([]);
});

test('refuses a file or a frontmatter past its limit, by name', () => {
  expect(parse(`description: ${'x'.repeat(70_000)}`).diagnostics[0].message).toContain('limits.frontmatterBytes');
  expect(parseSkill(new Uint8Array(DEFAULT_LIMITS.skillMdBytes + 1)).diagnostics[0].message).toContain(
    'limits.skillMdBytes',
  );
});

test('keeps what only a strict validator minds apart from the diagnostics', () => {
  const parsed = parseSkill(
    bytes('\uFEFF---\nname: rota\ndescription: D\nallowed-tools: [Read]\nversion: 3\ncontext: fork\n---\n'),
  );
  expect(parsed.diagnostics).toEqual([]);
  expect(codes(parsed.departures)).toEqual(['byte_order_mark', 'tools_not_text', 'unknown_field', 'client_field']);
  expect(parsed.meta).toMatchObject({ context: 'fork', extra: { version: '3' } });
});

test.each([
  `x: ${'['.repeat(30_000)}`,
  `x: ${'['.repeat(5000)}${']'.repeat(5000)}`,
  'x: &a [*a]',
  `a: &a [x, x, x, x]\n${Array.from('bcdefghijk')
    .map((key, at) => `${key}: &${key} [${`*${'abcdefghij'[at]}, `.repeat(9)}]`)
    .join('\n')}`,
])('an outlandish optional field does not lose the skill (%#)', (field) => {
  expect(parse(`description: D\n${field}`).meta).toMatchObject({ description: 'D' });
});

test('any frontmatter gives a skill or an error, never an exception', () => {
  const piece = fc.constantFrom(
    'description',
    'metadata',
    'name',
    ': ',
    ':',
    '\n',
    '\n  ',
    '\t',
    '- ',
    '"',
    "'",
    '[',
    ']',
    '{',
    '}',
    '&a',
    '*a',
    '!',
    '|',
    '>',
    '#',
    '? ',
    'x',
    '...',
    '%',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 24 }), (pieces) => {
      const { meta, diagnostics } = parse(pieces.join(''));
      expect(!meta).toBe(diagnostics.some(({ severity }) => severity === 'error'));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('the built-in skill is valid, and its catalog entry matches its text', () => {
  expect(parseSkill(bytes(BUILT_IN_TEXT))).toMatchObject({ meta: BUILT_IN.meta, diagnostics: [], departures: [] });
});
