import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { expect, test } from 'vitest';
import { compileGlob, globBase } from '../src/fs/glob.js';
import { isWithin, normalize } from '../src/fs/path.js';
import { toJson } from '../src/model/json.js';
import { DEFAULT_LIMITS } from '../src/protocol/limits.js';
import { applies, parseRequirement } from '../src/sandbox/python/requirements.js';
import { unpack } from '../src/skills/archives.js';
import { leavesFolder } from '../src/skills/entry.js';
import { readIndex } from '../src/skills/index-file.js';
import { readBackup } from '../src/store/backup-reader.js';
import { replaceText } from '../src/tools/edit.js';
import { isAllowed } from '../src/tools/execute.js';

const holds = (...args) => fc.assert(fc.property(...args), { seed: 8, numRuns: 1000 });
const textOf = (most, ...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: most }).map((parts) => parts.join(''));

test('an edit is a split and a join, and is refused unless its text occurs once or all are meant', () => {
  const text = (most) => textOf(most, 'a', 'b', '\n', '$&', '🌱', '\ufeff');
  holds(text(10), text(2), text(3), fc.boolean(), (whole, from, to, all) => {
    const places = Array.from({ length: whole.length }, (_, at) => at).filter((at) => whole.startsWith(from, at));
    const edit = () => replaceText(whole, from, to, all);
    if (!from || from === to || !places.length || (places.length > 1 && !all)) expect(edit).toThrow('old_string');
    else expect(edit()).toEqual({ text: whole.split(from).join(to), count: whole.split(from).length - 1 });
  });
});

test('an edit keeps every byte around it, whatever the line endings', () => {
  const text = textOf(8, 'a', '\n', '\r\n');
  holds(text, text, text, (before, to, after) => {
    const edited = replaceText(`${before}<X>${after}`, 'X', to, false).text;
    const [left, middle, right] = edited.split(/[<>]/);
    expect([left, middle.replaceAll('\r', ''), right]).toEqual([before, to.replaceAll('\r', ''), after]);
  });
});

test('a glob matches what its regular expression does, and only beneath its base', () => {
  const PIECES = {
    a: 'a',
    b: 'b',
    '.': '\\.',
    '*': '[^/]*',
    '?': '[^/]',
    '[!a]': '[^a/]',
    '[a-b]': '[ab]',
    '{a,bb}': '(a|bb)',
  };
  const name = fc.array(fc.constantFrom(...Object.keys(PIECES)), { minLength: 1, maxLength: 3 });
  const names = fc.array(fc.oneof(name, name, fc.constant(['*', '*'])), { minLength: 1, maxLength: 3 });
  const path = fc.array(textOf(3, 'a', 'b', '.', '🌱').filter(Boolean), { minLength: 1, maxLength: 3 });
  holds(names, fc.array(path, { minLength: 10 }), (parts, paths) => {
    const pattern = parts.map((part) => `/${part.join('')}`).join('');
    const source = parts.map((part) =>
      part.join('') === '**' ? '(/[^/]+)*' : `/${part.map((one) => PIECES[one]).join('')}`,
    );
    const [matches, regex] = [compileGlob(pattern), new RegExp(`^${source.join('')}$`, 'u')];
    return paths
      .map((names) => `/${names.join('/')}`)
      .every((path) => matches(path) === regex.test(path) && (!matches(path) || isWithin(path, globBase(pattern))));
  });
});

test('any glob compiles or is refused by name, and one that expands too far is refused', () => {
  holds(textOf(14, '{', '}', ',', '[', ']', '!', '-', '*', '/', 'a', '$&', '\ud800'), (pattern) => {
    try {
      return typeof compileGlob(pattern)('/a/a') === 'boolean';
    } catch (error) {
      return error.code === 'limit_exceeded';
    }
  });
  expect(() => compileGlob('{a,b}'.repeat(7) + '['.repeat(4000))).toThrow('expands');
});

test('a path may have 4096 characters, those of its base included', () => {
  expect(normalize('a'.repeat(4093), '/b')).toHaveLength(4096);
  expect(() => normalize('a'.repeat(4094), '/b')).toThrow('4096');
});

test('a request’s JSON is well formed, and differs only in its lone surrogates', () => {
  holds(
    textOf(8, '\ud83c', '\udf31', '\\', 'ud800', '"', '\n'),
    (text) => JSON.parse(toJson(text)) === text.toWellFormed(),
  );
});

test('no command that allowed-tools covers has a shell operator outside quotes', () => {
  holds(textOf(6, ' a', ';', '&', '|', '>', '`', '$(', '\n', "'", '"', '\\'), (rest) => {
    const bare = rest.trimEnd().replace(/'[^']*'|"[^"`$\\]*"/g, '');
    return isAllowed(['Bash(echo:*)'], `echo ${rest}`) === /^[ a]*$/.test(bare);
  });
});

test('any Python requirement is read, or refused in words', () => {
  const pieces = [
    'a',
    '[',
    ']',
    '>=',
    '==',
    '1.0',
    '*',
    ',',
    ';',
    '(',
    ')',
    ' ',
    '@',
    '/',
    '.whl',
    '"',
    'extra',
    ' and ',
    ' in ',
  ];
  holds(textOf(10, ...pieces), (text) => {
    try {
      return typeof applies(parseRequirement(text)) === 'boolean';
    } catch (error) {
      return /^Invalid (requirement|marker)|is not a wheel/.test(error.message);
    }
  });
});

test('each item of any skill index gives a skill that stays in its folder, or a diagnostic', () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), textOf(4, 'a', '..', '/', '\\', ':', '\ud800'));
  const fields = {
    name: value,
    description: fc.constant('D'),
    url: value,
    type: value,
    files: fc.array(value, { maxLength: 2 }),
  };
  const url = 'https://site.example/skills/index.json';
  holds(fc.array(fc.oneof(value, fc.record(fields, { requiredKeys: ['name', 'description'] }))), (skills) => {
    const bytes = strToU8(JSON.stringify({ skills }));
    const { entries, diagnostics } = readIndex({ url, bytes }, { url }, { origin: 'https://site.example' });
    return (
      entries.length + diagnostics.length === skills.length &&
      !entries.some(({ resources }) => resources.some(leavesFolder))
    );
  });
});

/** Copies of `whole` with a few bytes changed, some of them cut short too. */
function damaged(whole) {
  const place = fc.nat(whole.length - 1);
  const harm = fc.tuple(
    fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 3 }),
    fc.option(place, { freq: 2 }),
  );
  return fc.sample(harm, { seed: 8, numRuns: 100 }).map(([changes, end]) => {
    const copy = Uint8Array.from(whole);
    for (const [at, byte] of changes) copy[at] = byte;
    return new Blob([copy.subarray(0, end ?? undefined)]);
  });
}

test('a damaged archive is unpacked inside its folder, or refused with a diagnostic', async () => {
  const body = strToU8('---\nname: a\ndescription: A.\n---\n');
  const tar = await packTar([{ header: { name: 'a/SKILL.md', size: body.length }, body }]);
  for (const archive of [zipSync({ 'a/SKILL.md': body }), tar, gzipSync(tar)].flatMap(damaged)) {
    const outcome = await unpack(archive, 'a', DEFAULT_LIMITS, 'skill').catch((error) => error);
    if (outcome instanceof Map) expect([...outcome.keys()].filter(leavesFolder)).toEqual([]);
    else expect(outcome).toHaveProperty('diagnostic');
  }
});

test('a damaged export is read as it was made, or refused', async () => {
  const manifest = { format: 1, logs: [], files: [['files', '/a', 1]] };
  const zip = zipSync({ 'files/a': strToU8('A'), 'deeptab.json': strToU8(JSON.stringify(manifest)) }, { level: 0 });
  const whole = await readBackup(new Blob([zip]), () => true);
  for (const copy of damaged(zip)) {
    const outcome = await readBackup(copy, () => true).catch((error) => error);
    if (outcome instanceof Error) expect(outcome.code).toMatch(/^(invalid_input|limit_exceeded)$/);
    else expect(outcome).toEqual(whole);
  }
});
