import { decode } from '../fs/bytes.js';
import type { SkillAddress } from '../protocol/skills.js';
import { fingerprint } from '../protocol/text.js';
import { isOwn, isVouchedFor, type Download, type Site } from './download.js';
import { cacheRoot, diagnose, leavesFolder, problem, type Entry, type Listing } from './entry.js';
import { asText, isRecord, toMeta } from './fields.js';

/** The `$schema` that a published index is given. An index that names another is refused. */
export const INDEX_SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';

const QUICK_MS = 10_000;

/** Where a source's index most likely is. Undefined if the URL is a skill's file, an archive or on GitHub. */
export function indexURL(source: string): string | undefined {
  const url = new URL(source);
  if (/^(?:www\.)?github\.com$/.test(url.host) || /\.(?:md|zip|skill|tgz|tar|gz)$/i.test(url.pathname))
    return undefined;
  if (url.pathname === '/') url.pathname = '/.well-known/agent-skills';
  if (!/\.json$/i.test(url.pathname)) url.pathname = url.pathname.replace(/\/?$/, '/index.json');
  return url.href;
}

/** Fetches and reads an index in the least code. It does not say why it fails; `download` does. */
export async function fetchIndex(url: string, address: SkillAddress, site: Site): Promise<Listing | undefined> {
  const response = await fetch(url, { cache: 'no-cache', signal: AbortSignal.timeout(QUICK_MS) });
  if (!response.ok) return undefined;
  return readIndex({ url: response.url, bytes: new Uint8Array(await response.arrayBuffer()) }, address, site);
}

/** Reads an index of version 0.1 or 0.2. A bad entry becomes a diagnostic; a bad index throws. */
export function readIndex({ url, bytes }: Download, address: SkillAddress, site: Site): Listing {
  let index: { $schema?: unknown; skills?: unknown } | null;
  try {
    index = JSON.parse(decode(bytes)) as typeof index;
  } catch (thrown) {
    throw problem('invalid_index', url, `The index is not JSON in UTF-8: ${diagnose(thrown, url).message}`);
  }
  const schema = index?.$schema;
  if (schema !== undefined && schema !== INDEX_SCHEMA) {
    throw problem('unknown_schema', url, `Unknown $schema ${asText(schema)}. Use ${INDEX_SCHEMA}.`);
  }
  const items = Array.isArray(index) ? index : index?.skills;
  if (!Array.isArray(items)) throw problem('invalid_index', url, 'The index has no "skills" array.');

  const vouched = isVouchedFor(address, url, site);
  const toEntry = (item: unknown, position: number): Entry => {
    const fields = isRecord(item) ? item : {};
    const meta = toMeta(fields);
    const refuse = (code: string, fault: string) => problem(code, url, `Skill ${meta.name || position + 1} ${fault}.`);
    if (!meta.name || !meta.description) throw refuse('invalid_entry', 'needs a "name" and a "description"');
    const { type = 'skill-md' } = fields;
    const archive = type === 'archive';
    if (!archive && type !== 'skill-md') throw refuse('unknown_type', `has the unknown type ${asText(type)}`);
    const link = asText(fields.url);
    const hex = /^(?:sha256:)?([\da-f]{64})$/.exec(asText(fields.digest).toLowerCase())?.[1];
    if ((schema || archive || fields.digest) && !(link && hex)) {
      throw refuse('invalid_entry', 'needs a "url" and a "digest" (sha256: and 64 hex digits)');
    }

    const files = [fields.files ?? []].flat().map((file) => asText(file).replaceAll('\\', '/').replace(/^\.\//, ''));
    const stray = [link ? '' : meta.name, ...files].find(leavesFolder);
    if (stray) throw refuse('unsafe_path', `has a path that leaves its folder: ${stray}`);
    const main = files.find((file) => /^skill\.md$/i.test(file)) ?? 'SKILL.md';
    const resources = files.filter((file) => file !== main && /[^/]$/.test(file));
    const target = new URL(link || `${encodeURIComponent(meta.name)}/${main}`, url).href;
    if (!/^https?:/.test(target)) throw refuse('invalid_entry', 'needs an http or https "url"');
    const version = hex ?? fingerprint(JSON.stringify(item));
    const verified = !!hex && (archive || !resources.length);
    return {
      meta,
      resources,
      version,
      source: address.url,
      origin: 'site',
      volume: 'cache',
      root: cacheRoot(address, meta.name, version),
      remote: { url: target, digest: hex && `sha256:${hex}`, archive },
      trusted: vouched && (verified || isOwn(target, site)),
      diagnostics: [],
    };
  };

  const listing: Listing = { entries: [], diagnostics: [] };
  items.forEach((item, position) => {
    try {
      listing.entries.push(toEntry(item, position));
    } catch (thrown) {
      listing.diagnostics.push(diagnose(thrown, url));
    }
  });
  return listing;
}
