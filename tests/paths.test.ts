import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileGlob } from '../src/fs/glob.js';
import { normalize } from '../src/fs/path.js';
import { head, tail } from '../src/protocol/text.js';
import { replaceText } from '../src/tools/edit.js';

const holds = (...args) => fc.assert(fc.property(...args), { seed: 2, numRuns: 500 });
const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));

test('a path has one form, which stays under the root', () => {
  expect(['a//b/', './a\\b', '/workspace/x/../a/b'].map((path) => normalize(path))).toEqual(
    Array(3).fill('/workspace/a/b'),
  );
  expect(normalize('/e\u0301')).toBe('/\u00e9');
  expect(() => normalize('../../etc')).toThrow('outside the root');
  holds(textOf('/', '\\', '.', '..', 'a', 'e\u0301'), (path) => {
    let once;
    try {
      once = normalize(path);
    } catch (error) {
      return error.code === 'invalid_path';
    }
    return normalize(once) === once && /^\/$|^(\/(?!\.\.?(\/|$))[^/\\]+)+$/.test(once);
  });
});

test.for([
  ['/a/*.md', '/a/b.md', '/a/b/c.md'],
  ['/a/**/c', '/a/c', '/a/bc'],
  ['/a/**', '/a', '/ab'],
  ['/{a,b{1,2}}/?', '/b2/🌱', '/b/x'],
  ['/[!a-c]x', '/dx', '/bx'],
  [`/${'*a'.repeat(40)}b`, `/${'a'.repeat(999)}b`, `/${'a'.repeat(999)}`],
])('the glob %s', ([pattern, yes, no]) => {
  expect([yes, no].map(compileGlob(pattern))).toEqual([true, false]);
});

test('a glob with too many alternatives is refused', () => {
  expect(() => compileGlob('{a,b}'.repeat(30))).toThrow('alternatives');
});

test('an edit of a CRLF file is the edit of its LF twin', () => {
  const lines = textOf('a', 'b', '\n');
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  holds(lines, lines, lines, lines, fc.boolean(), (before, from, after, to, quoted) => {
    fc.pre(from !== '' && from !== to);
    const text = `${before}${from}${after}\n`;
    return replaceText(crlf(text), quoted ? crlf(from) : from, to, true).text === crlf(text.replaceAll(from, to));
  });
});

test('an edit leaves mixed line endings as they were', () => {
  expect(replaceText('a\r\nx\nb\r\nx\r\n', 'x', '1\n2', true).text).toBe('a\r\n1\n2\nb\r\n1\r\n2\r\n');
});

test('no cut splits a surrogate pair', () => {
  holds(textOf('a', '🌱'), fc.nat(20), (text, length) =>
    [head(text, length), tail(text, length)].every(
      (cut) => cut.isWellFormed() && cut.length <= length && cut.length >= Math.min(length, text.length) - 1,
    ),
  );
});
