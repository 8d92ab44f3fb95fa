import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeIndex } from '../../src/node/publish.js';
import { validate } from '../../src/node/validate.js';
import { codes, skillMd } from './support.js';

function skillFolder() {
  const root = mkdtempSync(join(tmpdir(), 'deeptab-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'a/references'), { recursive: true });
  writeFileSync(join(root, 'a/SKILL.md'), skillMd('a'));
  writeFileSync(join(root, 'a/references/skill.md'), '# On skills');
  return root;
}

test('a document named skill.md within a skill is not checked as a skill', async () => {
  const { valid, skills, diagnostics } = await validate([skillFolder()]);
  expect([valid, skills.length, codes(diagnostics)]).toEqual([true, 1, ['only_resource']]);
});

test('publishing into a file says so', async () => {
  const root = skillFolder();
  writeFileSync(join(root, 'out'), '');
  await expect(writeIndex(root, join(root, 'out/skills'))).rejects.toThrow('out is a file');
});
