import { decode } from '../fs/bytes.js';
import { ARCHIVE_FILE, type SkillAddress, type SkillInput } from '../protocol/skills.js';
import { digestOf, verify } from './digest.js';
import { download, isVouchedFor, type Download } from './download.js';
import { cacheRoot, diagnose, folderOf, problem, type Listing } from './entry.js';
import { fromGitHub, isOnGitHub, isPassing } from './github.js';
import { indexURL, readIndex } from './index-file.js';
import type { Library, LibrarySetup } from './library.js';
import { filesOf, fromFiles, newEntry, type Haul, type Offer, type OnProgress } from './offers.js';
import { parseSkill } from './parse.js';

interface ReadOptions {
  /** The version that is held already. */
  known?: string;
  onProgress?: OnProgress;
}

/** Failures after which another address is worth trying. Many servers send no CORS header with a 404. */
const ABSENT = ['not_found', 'html_page', 'cors', 'http_error', 'invalid_index'];

/** The addresses at which a source may be, likeliest first. */
function candidates(url: string): string[] {
  const index = indexURL(url);
  if (!index || /\.json$/i.test(new URL(url).pathname)) return [url];
  const folder = new URL(url);
  const isFolder = folder.pathname.endsWith('/');
  if (!isFolder) folder.pathname += '/';
  const beneath = ['index.json', 'SKILL.md', '.well-known/agent-skills/index.json', '.well-known/skills/index.json'];
  const others = (folder.pathname === '/' ? beneath.toReversed() : beneath).map(
    (path) => new URL(path + folder.search, folder).href,
  );
  return [...new Set([index, ...(isFolder ? [] : [url]), ...others])];
}

/** The files that instructions name, for a SKILL.md that comes with no list of them. */
function mentioned(body: string): string[] {
  const paths = body.matchAll(
    /(?:(?<![\w./-])(?:\.\/)?(?=(?:scripts|references|assets)\/)|(?<=\]\()(?:\.\/)?|(?<=\}\/))((?:[\p{L}\p{N}_-]+\/)*[\p{L}\p{N}_-]+\.[a-z\d]{1,5})(?![\w/])/gu,
  );
  return [...new Set(Array.from(paths, (match) => match[1]!))].slice(0, 100);
}

function fromSkillFile({ url, bytes }: Download, address: SkillAddress, setup: LibrarySetup, version: string): Haul {
  const fallbackName = decodeURIComponent(new URL(url).pathname)
    .replace(/(?:\/skill)?\.md$/i, '')
    .split('/')
    .at(-1);
  const { meta, body, diagnostics } = parseSkill(bytes, { path: url, fallbackName, limits: setup.limits });
  if (!meta) return { offers: [], diagnostics, version };
  // A digest vouches for this one file, so nothing beside it is fetched.
  const entry = newEntry(meta, address.digest ? [] : mentioned(body), { source: address.url, version, diagnostics });
  return {
    offers: [{ entry: { ...entry, remote: { url, digest: version } }, files: new Map([['SKILL.md', bytes]]) }],
    diagnostics: [],
    version,
  };
}

async function fromDownload(
  got: Download,
  address: SkillAddress,
  setup: LibrarySetup,
  { known, onProgress }: ReadOptions,
) {
  verify(got.bytes, got.url, address.digest);
  const { pathname } = new URL(got.url);
  const start = decode(got.bytes.subarray(0, 512));
  if (/\.json$/i.test(pathname) || /^\s*\{/.test(start)) {
    const { entries, diagnostics } = readIndex(got, address, setup);
    return { offers: entries.map((entry): Offer => ({ entry, files: new Map() })), diagnostics };
  }
  const version = digestOf(got.bytes);
  if (version === known) return undefined;
  const name = ARCHIVE_FILE.test(pathname) ? pathname.split('/').at(-1)! : 'archive.zip';
  const isArchive = ARCHIVE_FILE.test(pathname) || (start.includes('\0') && !/\.md$/i.test(pathname));
  const haul = isArchive
    ? await fromFiles({ files: { [name]: got.bytes } }, setup, onProgress)
    : fromSkillFile(got, address, setup, version);
  for (const { entry } of haul.offers) {
    entry.source = address.url;
    entry.trusted = isVouchedFor(address, got.url, setup);
    entry.root = cacheRoot(address, entry.meta.name, version);
  }
  return { ...haul, version };
}

/** Reads the skills at a URL, placed in the cache. Gives undefined if it is still at the known version. */
export async function fromURL(
  address: SkillAddress,
  setup: LibrarySetup,
  options: ReadOptions = {},
): Promise<Haul | undefined> {
  const { url } = address;
  if (!/^https?:/.test(url)) throw problem('invalid_source', url, 'Give an http or https address, or the file itself.');
  if (isOnGitHub(url)) {
    if (address.digest || ARCHIVE_FILE.test(new URL(url).pathname)) {
      throw problem(
        'invalid_source',
        url,
        "Browsers can read only a GitHub repository's own address, with no digest. Use that, or host the archive elsewhere.",
      );
    }
    const haul = await fromGitHub(url, setup, options.known, options.onProgress);
    for (const { entry } of haul?.offers ?? []) entry.root = cacheRoot(address, entry.meta.name, entry.version);
    return haul;
  }

  let failure: unknown;
  for (const candidate of candidates(url)) {
    if (failure && !ABSENT.includes(diagnose(failure, url).code)) break;
    try {
      const limit = /\.md$/i.test(new URL(candidate).pathname) ? 'skillMdBytes' : 'dropBytes';
      const haul = await fromDownload(await download(candidate, setup, limit), address, setup, options);
      if (!failure || !haul || haul.offers.length) return haul;
    } catch (thrown) {
      if (!failure || !ABSENT.includes(diagnose(thrown, url).code)) failure = thrown;
    }
  }
  throw failure;
}

/** Reads a source of the site's, and stores the files that came with it. */
export async function readListing({ setup }: Library, input: SkillInput, previous?: Listing): Promise<Listing> {
  const haul =
    'url' in input ? await fromURL(input, setup, { known: previous?.version }) : await fromFiles(input, setup);
  if (!haul) return previous!;
  const { offers, diagnostics, version } = haul;
  const isInline = 'files' in input;
  for (const { entry } of isInline ? offers : []) {
    const root = `/${setup.sources.indexOf(input)}/${folderOf(entry.meta.name)}`;
    Object.assign(entry, { source: 'inline', volume: 'scratch', root, trusted: isInline && !input.picked });
  }
  const files = offers.flatMap(filesOf);
  if (files.length) await setup.volumes[isInline ? 'scratch' : 'cache'].write(files);
  // A skill whose SKILL.md did not arrive this time keeps the copy from before.
  const missed = new Set(diagnostics.filter(isPassing).map(({ path }) => path));
  const kept = previous?.entries.filter(({ remote }) => remote && missed.has(remote.url)) ?? [];
  return { entries: [...kept, ...offers.map(({ entry }) => entry)], diagnostics, version };
}
