import fc from 'fast-check';
import { Lexer } from 'marked';
import { expect, test } from 'vitest';
import { Blocks } from '../src/chat/blocks.js';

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
const LARGER = ['| a | b |\n', '|---|---|\n', '[x]: http://a.test\n', '[x]', '<div>', '</div>', '- [ ] '];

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
      expect(shown(blocks.of(text))).toBe(shown(Lexer.lex(text, { gfm: true, breaks: true })));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a finished block is not lexed again', () => {
  const blocks = new Blocks();
  const [first] = blocks.of('one\n\ntwo\n\nthree');
  expect(blocks.of('one\n\ntwo\n\nthree\n\nfour')[0]).toBe(first);
  expect(blocks.of('other')).toMatchObject([{ text: 'other' }]);
});
