import { decode } from '../fs/bytes.js';
import type { Bytes } from '../protocol/files.js';
import { SKILL_FILE, type Diagnostic } from '../protocol/skills.js';
import { fingerprint } from '../protocol/text.js';
import { discover, type TreeFile } from './discover.js';
import { download, type Site } from './download.js';
import { diagnose, problem, warning } from './entry.js';
import { newEntry, orNoSkills, type Haul, type OnProgress } from './offers.js';

interface Tree {
  sha: string;
  truncated: boolean;
  tree: { path: string; mode: string; type: string; sha: string; size?: number }[];
}

interface GitFile extends TreeFile {
  sha: string;
  url: string;
  isLink: boolean;
  bytes?: Bytes;
}

const LINK_MODE = '120000';

/** After this many files fail to arrive, the rest are not asked for: each could take as long to fail. */
const MOST_FAILURES = 8;

/** Whether a file failed for a reason that may pass. */
export const isPassing = ({ code }: Diagnostic): boolean => ['unreachable', 'http_error', 'cors'].includes(code);

/** True for github.com itself, and not for its raw or API hosts. Throws unless the URL is absolute. */
export const isOnGitHub = (url: string): boolean => /^(?:www\.)?github\.com$/.test(new URL(url).host);

/** Escapes each name for a URL, and keeps the slashes. */
export const encodePath = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

/** One call to the API, which allows browsers 60 an hour. Gives undefined if there is no such tree. */
async function fetchTree(repository: string, name: string, site: Site): Promise<Tree | undefined> {
  const url = `https://api.github.com/repos/${repository}/git/trees/${encodePath(name)}?recursive=1`;
  try {
    return JSON.parse(decode((await download(url, site, 'skillBytes')).bytes)) as Tree;
  } catch (thrown) {
    const { code, message } = diagnose(thrown, url);
    if (code === 'not_found') return undefined;
    if (!/status (?:403|429)/.test(message)) throw thrown;
    throw problem(
      'rate_limited',
      url,
      "GitHub's rate limit is used up. Try again within an hour, or download the repository and drop it here.",
      'rate_limited',
    );
  }
}

/** A branch name may hold slashes, so the shortest one that exists is taken. */
async function locate(url: string, site: Site) {
  const [owner, name, view, ...rest] = new URL(url).pathname.split('/').filter(Boolean).map(decodeURIComponent);
  if (!name || (view && !(['tree', 'blob', 'raw'].includes(view) && rest.length))) {
    throw problem('invalid_source', url, 'Give the address of a GitHub repository, or of a folder or SKILL.md in one.');
  }
  const repository = encodePath(`${owner}/${name.replace(/\.git$/, '')}`);
  const steps = view ? rest : ['HEAD'];
  for (let length = 1; length <= Math.min(steps.length, 4); length++) {
    const ref = steps.slice(0, length).join('/');
    const folder = steps.slice(length).join('/').replace(SKILL_FILE, '');
    let found = await fetchTree(repository, ref, site);
    if (!found) continue;
    let { tree } = found;
    if (found.truncated && folder) {
      found = (await fetchTree(repository, `${ref}:${folder}`, site)) ?? found;
      tree = found.tree.map((item) => ({ ...item, path: `${folder}/${item.path}` }));
    }
    if (found.truncated)
      throw problem(
        'limit_exceeded',
        url,
        'GitHub cannot list this many files. Give the address of a folder within it.',
      );
    const blobs = tree.filter(({ type, path }) => type === 'blob' && (!folder || path.startsWith(`${folder}/`)));
    return { blobs, raw: `https://raw.githubusercontent.com/${repository}/${encodePath(ref)}/`, name };
  }
  throw problem(
    'not_found',
    url,
    'GitHub has no such public repository or branch (404). Check the address.',
    'not_found',
  );
}

/** Lists the repository and reads each SKILL.md. Gives undefined if it is still at version `known`. */
export async function fromGitHub(
  url: string,
  site: Site,
  known?: string,
  onProgress?: OnProgress,
): Promise<Haul | undefined> {
  const { blobs, raw, name } = await locate(url, site);
  const version = fingerprint(blobs.map(({ path, sha }) => path + sha).join());
  if (version === known) return undefined;
  const failures: unknown[] = [];
  async function fetchFile(url: string): Promise<Bytes> {
    if (failures.length >= MOST_FAILURES) throw failures[0];
    try {
      return (await download(url, site, 'skillMdBytes')).bytes;
    } catch (thrown) {
      if (isPassing(diagnose(thrown, url))) failures.push(thrown);
      throw thrown;
    }
  }
  const tree = blobs.map(({ path, sha, mode, size = 0 }) => {
    const file: GitFile = {
      path,
      sha,
      size,
      url: raw + encodePath(path),
      isLink: mode === LINK_MODE,
      read: async () => (file.bytes = await fetchFile(file.url)),
    };
    return file;
  });
  const { skills, diagnostics } = await discover(tree, site.limits, { fallbackName: name, onProgress });
  if (failures.length >= MOST_FAILURES) throw failures[0];

  const offers = skills.map(({ meta, files, diagnostics }) => {
    const main = files.get('SKILL.md')!;
    for (const [path, file] of files) {
      if (!file.isLink) continue;
      files.delete(path);
      diagnostics.push(
        warning(
          'link_skipped',
          file.path,
          'This symbolic link was left out. Add an archive of the repository to get its target.',
        ),
      );
    }
    const version = fingerprint(Array.from(files, ([path, { sha }]) => path + sha).join());
    const entry = newEntry(meta, files.keys(), { source: url, version, diagnostics });
    return {
      entry: { ...entry, remote: { url: main.url, versioned: true } },
      files: new Map([['SKILL.md', main.bytes!]]),
    };
  });
  // A listing with a hole in it must not pass for the current one.
  return orNoSkills({ offers, diagnostics, version: failures.length ? undefined : version }, url);
}
