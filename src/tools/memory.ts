import type { Topic } from '../agent/topic.js';
import type { Backend } from '../fs/backend.js';
import { decode } from '../fs/bytes.js';
import { isWithin, normalize, WORKSPACE } from '../fs/path.js';
import { messageOf } from '../protocol/errors.js';
import type { MemorySource } from '../protocol/skills.js';
import { escapeMarkup, fingerprint, head } from '../protocol/text.js';
import type { Site } from '../skills/download.js';
import { SKILLS } from '../skills/entry.js';
import type { remoteText } from '../skills/remote-text.js';

const MEMORY_FILE = '/memories/AGENTS.md';

interface MemorySetup extends Site {
  /** Besides `MEMORY_FILE`. */
  memory: MemorySource[];
  /** By path. Only the paths matter here. */
  mounts: Record<string, unknown>;
  /** The agent's files. */
  files: Pick<Backend, 'read'>;
  /** Keeps what the URLs gave. */
  cache: Backend;
  load: (chunk: 'remote-text') => Promise<{ remoteText: typeof remoteText }>;
  /** Whether the agent has a tool. */
  has: (tool: string) => boolean;
}

const INTRO = '# Memory\nThese files carry over between conversations. What the user says now outranks them.';
const UPKEEP =
  ` When you learn something that will matter later (a preference, a correction, a lasting fact), or are asked to remember or forget, ` +
  `update ${MEMORY_FILE} at once, with write_file or edit_file. Keep it short, replace what is outdated, and store no secrets.`;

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
      const isRemote = url && !homes.some((home) => isWithin(given ?? '', home));
      let remote: ReturnType<typeof remoteText> | undefined;
      async function read() {
        const chunk = isRemote && (await setup.load('remote-text'));
        // Where both could be meant, the site's text wins over a file, which the agent can write.
        const text = chunk ? await (remote ??= chunk.remoteText(url, setup))() : undefined;
        return text ?? (path && fromFile(path));
      }
      return { source: path ?? url!, read };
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
