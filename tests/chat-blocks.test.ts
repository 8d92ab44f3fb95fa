import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Blocks } from '../src/chat/blocks.js';
import { lex } from '../src/chat/lexer.js';

const PIECES = [
  'text',
  ' ',
  '\n',
  '\n\n',
  '\r\n',
  '# ',
  '- ',
  '1. ',
  '2',
  '> ',
  '```',
  '    ',
  '\t',
  '**',
  '---',
  '===',
];
const LARGER = [
  '| a | b |\n',
  '|---|---|\n',
  '[x]: http://a.test\n',
  '[x]',
  '\n\n[y]: /b\n\n',
  '[y]',
  '<div>',
  '</div>',
  '- [ ] ',
];

const shown = (tokens) =>
  JSON.stringify(
    tokens.filter((token) => token.type !== 'space'),
    (key, value) => (key === 'raw' ? undefined : value),
  );

test('Markdown that arrives in pieces gives the same blocks as all at once', () => {
  const text = fc
    .array(fc.constantFrom(...PIECES, ...LARGER), { maxLength: 40, size: 'max' })
    .map((all) => all.join(''));
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 6 }), (text, step) => {
      const blocks = new Blocks();
      for (let end = 0; end < text.length; end += step) blocks.of(text.slice(0, end));
      expect(shown(blocks.of(text).flat())).toBe(shown(lex(text)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a finished block is not lexed again', () => {
  const blocks = new Blocks();
  const [[first]] = blocks.of('one\n\ntwo\n\nthree');
  expect(blocks.of('one\n\ntwo\n\nthree\n\nfour')[0][0]).toBe(first);
  expect(blocks.of('other')).toMatchObject([[{ text: 'other' }]]);
});

test('a link definition reaches blocks on both sides, and what follows it is not lexed again', () => {
  const blocks = new Blocks();
  blocks.of('[x]\n\ntwo\n\nthree\n\n');
  const text = '[x]\n\ntwo\n\nthree\n\n[x]: /a\n\nfour\n\nfive\n\nsix';
  const [[first]] = blocks.of(text);
  const later = blocks.of(`${text}\n\n[x]`).flat();
  expect(later[0]).toBe(first);
  for (const { tokens } of [first, later.at(-1)]) expect(tokens).toMatchObject([{ type: 'link', href: '/a' }]);
});

test.for([
  ['10~20원, 30~40원 ~~gone~~', '10~20원, 30~40원 <del>gone'],
  ['**"중요"**합니다. **50%**를 これは**「a」**', '<strong>"중요"합니다. <strong>50%를 これは<strong>「a」'],
  ['**`a**b`**는 \\*\\*(a)\\*\\*는', '<strong>`a**b`는 <escape>*<escape>*(a)<escape>*<escape>*는'],
  ['a**(b)**c ** 가 **나', 'a**(b)**c ** 가 **나'],
  ['[^1]: Ibid.', '[^1]: Ibid.'],
])('%s is read as its writer meant', ([source, meant]) => {
  const [{ tokens }] = lex(source);
  expect(tokens.map(({ type, text }) => (type === 'text' ? text : `<${type}>${text}`)).join('')).toBe(meant);
});

/** What a block shows, whether it is whole or in pieces. */
function content(pieces) {
  const inline = (tokens) => tokens.map(({ type, raw }) => (type === 'text' ? raw : `<${type}>${raw}`)).join('');
  const [{ type, start }] = pieces;
  const each = {
    paragraph: ({ tokens }) => inline(tokens),
    list: ({ items }) => items.map(({ text }) => `<li>${text}`).join(''),
    table: ({ rows }) => rows.map((row) => `<tr>${row.map(({ text }) => text).join('|')}`).join(''),
    code: ({ text }) => `${text}\n`,
  }[type];
  return [type, start, pieces.map(each ?? (({ text }) => text)).join('')];
}

test.for([
  {
    kind: 'paragraph',
    start: '',
    units: ['some words ', '**bold one** ', '`a b` ', '한국어', '[a b](/c) ', '[x] ', 'x &amp; y', 'line\nnext '],
  },
  { kind: 'list', start: '3. first\n', units: ['1. item\n', '1. two\n   lines\n', '2. top\n   - nested\n'] },
  { kind: 'table', start: '| a | b |\n|---|--:|\n', units: ['| 1 | 2 |\n', '| **x** | y \\| z |\n'] },
  {
    kind: 'code',
    start: '````js\n',
    units: ['let a;\n', '\n', '    deep\n', '```\n', '# not a heading\n'],
    end: '````',
  },
])('a long $kind is cut into pieces that show the same', ({ start, units, end = '' }) => {
  const body = fc.array(fc.constantFrom(...units), { minLength: 1200, maxLength: 1300 });
  fc.assert(
    fc.property(body, fc.integer({ min: 200, max: 1500 }), (body, step) => {
      const text = `[x]: /a\n\n${start}${body.join('')}${end}\n\nAfter\n\nThat\n\nEnd`;
      const blocks = new Blocks();
      for (let at = 0; at < text.length; at += step) blocks.of(text.slice(0, at));
      const streamed = blocks.of(text).filter(([{ type }]) => type !== 'space');
      const whole = lex(text).filter(({ type }) => type !== 'space');
      expect(streamed.map(content)).toEqual(whole.map((token) => content([token])));
      expect(streamed[1].length).toBeGreaterThan(2);
    }),
    { seed: 1, numRuns: 6, endOnFailure: true },
  );
});
