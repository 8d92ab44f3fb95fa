import type { Topic } from '../agent/topic.js';
import type { Backend } from '../fs/backend.js';
import { decode } from '../fs/bytes.js';
import { isWithin, normalize, WORKSPACE } from '../fs/path.js';
import { messageOf } from '../protocol/errors.js';
import type { MemorySource } from '../protocol/skills.js';
import { escapeMarkup, fingerprint, head } from '../protocol/text.js';
import { download, type Site } from '../skills/download.js';
import { cacheOf, diagnose, FRESH_MS, GRACE_MS, RETRY_MS, SKILLS, within } from '../skills/entry.js';

export const MEMORY_FILE = '/memories/AGENTS.md';

export interface MemorySetup extends Site {
  /** Besides `MEMORY_FILE`. */
  memory: MemorySource[];
  /** By path. Only the paths matter here. */
  mounts: Record<string, unknown>;
  /** The agent's files. */
  files: Pick<Backend, 'read'>;
  /** Keeps what the URLs gave. */
  cache: Backend;
  /** Whether the agent has a tool. */
  has: (tool: string) => boolean;
}

const INTRO = '# Memory\nThese files carry over between conversations. What the user says now outranks them.';
const UPKEEP =
  ` When you learn something that will matter later (a preference, a correction, a lasting fact), or are asked to remember or forget, ` +
  `update ${MEMORY_FILE} at once. Keep it short, replace what is outdated, and store no secrets.`;

/** The text at a URL: the cached one while a newer is fetched, and undefined while there is neither. */
function remoteText(url: string, setup: MemorySetup): () => Promise<string | undefined> {
  const path = `${cacheOf({ url })}-memory`;
  let text: string | undefined;
  let due = 0;
  let first: Promise<unknown> | undefined;

  async function refresh(): Promise<void> {
    due = Date.now() + FRESH_MS;
    try {
      const { bytes } = await download(url, setup, 'skillMdBytes');
      if (text === decode(bytes)) return;
      text = decode(bytes);
      await setup.cache.write([{ path, data: bytes }]);
    } catch (thrown) {
      if (diagnose(thrown, url).code === 'unreachable') due = Date.now() + RETRY_MS;
      console.warn(`deeptab: memory: ${messageOf(thrown)}`);
    }
  }

  return async () => {
    await (first ??= setup.cache.read(path).then(async (cached) => {
      text = cached && decode(cached);
      const fetched = refresh();
      if (!cached) await within(GRACE_MS, fetched);
    }));
    if (Date.now() > due) void refresh();
    return text;
  };
}

/** Keeps `/memories/AGENTS.md` and the files and URLs of the `memory` option in context. */
export function memoryTopic(setup: MemorySetup): Topic {
  const homes = [WORKSPACE, '/memories', SKILLS, ...Object.keys(setup.mounts)];
  const fromFile = (path: string) =>
    setup.files.read(path).then(
      (bytes) => bytes && decode(bytes),
      (thrown) => `(Unreadable: ${messageOf(thrown)})`,
    );
  const readers = [...setup.memory.filter(({ path }) => path !== MEMORY_FILE), { path: MEMORY_FILE }].map(
    ({ url, path: given }: MemorySource) => {
      const path = given && normalize(given);
      const fromURL = url && !homes.some((home) => isWithin(given ?? '', home)) && remoteText(url, setup);
      // Where both could be meant, the site's text wins over a file, which the agent can write.
      return {
        source: path ?? url!,
        read: async () => (fromURL ? await fromURL() : undefined) ?? (path && fromFile(path)),
      };
    },
  );

  /** Only this tag is escaped, so that the model can quote the text to `edit_file`. */
  function show(source: string, text: string): string {
    const kept = head(text, setup.limits.memoryChars);
    const cut =
      kept.length < text.length ? `\n(Cut: ${text.length - kept.length} more characters are in the file.)` : '';
    // A URL's query may hold a token.
    const name = escapeMarkup(source.startsWith('/') ? source : source.replace(/[?#].*/, '')).replaceAll('"', '&quot;');
    return `<memory file="${name}">\n${kept.trimEnd().replace(/<(?=\/?memory\b)/gi, '&lt;')}${cut}\n</memory>`;
  }

  return {
    name: 'memory',
    async read() {
      const texts = await Promise.all(readers.map(({ read }) => read()));
      const shown = new Map(
        readers.flatMap(({ source }, at) =>
          texts[at]?.trim() ? [[fingerprint(source), show(source, texts[at])] as const] : [],
        ),
      );
      const gone = (key: string) =>
        readers.filter(({ source }) => fingerprint(source) === key).map(({ source }) => show(source, '(Now empty.)'));
      return {
        facts: Object.fromEntries(Array.from(shown, ([key, text]) => [key, fingerprint(text)])),
        introduce() {
          if (!setup.has('write_file')) return shown.size ? [INTRO, ...shown.values()].join('\n') : '';
          return [
            INTRO + UPKEEP,
            ...shown.values(),
            ...(texts.at(-1)?.trim() ? [] : [`${MEMORY_FILE} is empty.`]),
          ].join('\n');
        },
        announce: ({ added, changed, removed }) =>
          [
            'Memory changed. It now reads:',
            ...[...added, ...changed].map((key) => shown.get(key)),
            ...removed.flatMap(gone),
          ].join('\n'),
      };
    },
  };
}
