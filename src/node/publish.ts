import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { zipSync, type ZippableFile } from 'fflate';
import { encode } from '../fs/bytes.js';
import { SKILL_FILE, type Diagnostic, type SkillMeta } from '../protocol/skills.js';
import type { FoundSkill, TreeFile } from '../skills/discover.js';
import { folderOf } from '../skills/entry.js';
import { INDEX_SCHEMA } from '../skills/index-file.js';
import { sha256, writeOutput } from './output.js';
import { survey } from './survey.js';
import { isWithin } from './tree.js';

/** A folder of skills, ready to be served. */
export interface Publication {
  /** By file name: one file for each skill, and last `index.json`. */
  files: Map<string, Uint8Array>;
  count: number;
  diagnostics: Diagnostic[];
  withheld: string[];
}

/** The bytes depend on paths and contents alone. A zip, because servers often unpack a .gz in transit, which breaks its digest. */
async function zip(files: Map<string, TreeFile>): Promise<Uint8Array> {
  const entries: [string, ZippableFile][] = [];
  for (const [path, file] of files) {
    const data = await file.read();
    const isScript = data[0] === 0x23 && data[1] === 0x21;
    entries.push([path, [data, { os: 3, attrs: (isScript ? 0o100755 : 0o100644) << 16 }]]);
  }
  // A zip holds local time, so a local date gives the same bytes in every time zone.
  return zipSync(Object.fromEntries(entries), { mtime: new Date(2000, 0, 1) });
}

/** What the catalog can use before a skill is fetched. */
function optionalFields(meta: SkillMeta) {
  return {
    'disable-model-invocation': meta.modelInvocable ? undefined : true,
    'user-invocable': meta.userInvocable ? undefined : false,
    'argument-hint': meta.argumentHint,
    context: meta.context,
    agent: meta.agent,
    license: meta.license,
    compatibility: meta.compatibility,
    'allowed-tools': meta.allowedTools.join(' ') || undefined,
    metadata: Object.keys(meta.metadata).length ? meta.metadata : undefined,
  };
}

async function toArtifact({ meta, files }: FoundSkill<TreeFile>) {
  const isArchive = files.size > 1;
  const data = await (isArchive ? zip(files) : files.get('SKILL.md')!.read());
  const hex = sha256(data);
  // With the digest in the name, no cache can pair a new index with an old file.
  const stem = Array.from(folderOf(meta.name)).slice(0, 56).join('');
  const name = `${stem}-${hex.slice(0, 12)}.${isArchive ? 'zip' : 'md'}`;
  const entry = {
    name: meta.name,
    type: isArchive ? 'archive' : 'skill-md',
    description: meta.description,
    url: encodeURIComponent(name),
    digest: `sha256:${hex}`,
    ...optionalFields(meta),
    files: isArchive ? [...files.keys()] : undefined,
  };
  return { name, data, entry };
}

/** Makes a version 0.2 index of the skills that the browser would load from a folder. */
export async function publish(folder: string): Promise<Publication> {
  const { skills, diagnostics, withheld } = await survey(folder);
  const files = new Map<string, Uint8Array>();
  const entries = [];
  for (const skill of skills) {
    const { name, data, entry } = await toArtifact(skill);
    files.set(name, data);
    entries.push(entry);
  }
  files.set('index.json', encode(`${JSON.stringify({ $schema: INDEX_SCHEMA, skills: entries })}\n`));
  return { files, count: skills.length, diagnostics, withheld };
}

/** The next run would publish the output as part of that skill. Folders above `source` are not its skills. */
function refuseInsideSkill(source: string, out: string): void {
  let place = resolve(out);
  while (!existsSync(place)) place = dirname(place);
  if (!statSync(place).isDirectory()) throw new Error(`${place} is a file. Give a folder to publish to.`);
  for (place = realpathSync(place); place === source || !isWithin(place, source); place = dirname(place)) {
    if (readdirSync(place).some((name) => SKILL_FILE.test(name)))
      throw new Error(`${out} is inside the skill ${place}. Choose a folder outside every skill.`);
    if (place === dirname(place)) break;
  }
}

/** Publishes a folder into `out`. If no skill loads, `out` stays as it is. */
export async function writeIndex(folder: string, out: string): Promise<Publication> {
  const publication = await publish(folder);
  refuseInsideSkill(realpathSync(folder), out);
  if (publication.count) writeOutput(out, '.deeptab-index.json', publication.files);
  return publication;
}
