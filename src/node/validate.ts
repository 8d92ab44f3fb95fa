import { dirname } from 'node:path';
import { SKILL_FILE, type Diagnostic } from '../protocol/skills.js';
import { isError, survey } from './survey.js';

/** What `deeptab validate --json` prints. */
interface Validation {
  valid: boolean;
  skills: { path: string; valid: boolean }[];
  diagnostics: Diagnostic[];
}

/** What the specification does not forbid. Every other finding is an error, even where the skill would load. */
const ALLOWED = new Set([
  'archive_skipped',
  'byte_order_mark',
  'client_field',
  'hash_in_description',
  'link_skipped',
  'only_resource',
  'private_file',
  'shadowed',
  'unknown_field',
]);

/** Checks the skills in some folders against the specification. The path of a SKILL.md stands for its folder. */
export async function validate(targets: string[]): Promise<Validation> {
  const surveys = [];
  for (const target of targets)
    surveys.push(await survey(SKILL_FILE.test(target.replaceAll('\\', '/')) ? dirname(target) : target));
  const paths = new Set(surveys.flatMap(({ paths }) => paths));
  const diagnostics = surveys
    .flatMap(({ diagnostics, departures }) => [...diagnostics, ...departures])
    .map((found): Diagnostic => ({
      ...found,
      severity: ALLOWED.has(found.code) ? 'warning' : 'error',
      line: found.line ?? (paths.has(found.path) ? 1 : undefined),
    }))
    .sort((a, b) => (a.path === b.path ? (a.line ?? 0) - (b.line ?? 0) : a.path < b.path ? -1 : 1));
  const faulty = new Set(diagnostics.filter(isError).map(({ path }) => path));
  return {
    valid: !faulty.size,
    skills: Array.from(paths, (path) => ({ path, valid: !faulty.has(path) })),
    diagnostics,
  };
}
