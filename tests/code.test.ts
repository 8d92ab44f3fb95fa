import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSync } from 'vite';
import { expect, test } from 'vitest';

const SRC = join(import.meta.dirname, '../src');

/** The lines of the exported declarations that have no doc comment right above them. Re-exports need none. */
function undocumented(file, code) {
  const { program, comments, errors } = parseSync(file, code);
  expect(errors, file).toEqual([]);
  const docs = comments.filter(({ type, value }) => type === 'Block' && /^\*.*\w/s.test(value));
  const isDocumented = ({ start }) => docs.some(({ end }) => code.slice(end, start) === '\n');
  return program.body
    .filter((node) => node.type.startsWith('Export') && node.declaration && !isDocumented(node))
    .map(({ start }) => code.slice(0, start).split('\n').length);
}

test('a plain, empty or detached comment does not document an export', () => {
  const code = `/** Kept. */
export const a = 1;
// Plain.
export type B = 1;
/** */
export function c() {}
/** Detached. */

export default 1;
export { d } from './d.js';`;
  expect(undocumented('sample.ts', code)).toEqual([4, 6, 9]);
});

test('every exported declaration has a doc comment', () => {
  const files = readdirSync(SRC, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  expect(files).toContain('index.ts');
  const missing = files.flatMap((file) =>
    undocumented(file, readFileSync(join(SRC, file), 'utf8')).map((line) => `src/${file}:${line}`),
  );
  expect(missing).toEqual([]);
});
