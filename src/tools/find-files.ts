import { defineTool, spec, STRING, type Tool } from '../agent/tool.js';
import { isWithin, normalize, WORKSPACE } from '../fs/path.js';
import type { Access } from '../fs/permissions.js';
import { glob, grep, listOrThrow, type CompileRegex, type Regex } from '../fs/search.js';
import { head } from '../protocol/text.js';

/** How much of a matching line is shown. */
const LINE = 500;

/** Lists one level of a directory, by absolute paths. Those of directories end in a slash. */
export const ls = defineTool<{ path?: string }>({
  spec: spec('ls', 'List a directory (default /workspace), with sizes.', { path: STRING }),
  kind: 'read',
  async run({ path }, { files }) {
    const found = await listOrThrow(files, normalize(path || WORKSPACE), false);
    const lines = found.map(({ path, type, size }) =>
      type === 'directory' ? `${path}/` : size ? `${path} (${size} bytes)` : path,
    );
    return lines.join('\n') || '(The directory is empty.)';
  },
});

/** `glob`. It gives every matching path, and a hint at the syntax when there is none. */
export const globFiles = defineTool<{ pattern: string; path?: string }>({
  spec: spec(
    'glob',
    'Find files by a pattern such as **/*.md, under path (default /workspace).',
    { pattern: STRING, path: STRING },
    'pattern',
  ),
  kind: 'read',
  run: async ({ pattern, path }, { files, signal }) =>
    (await glob(files, pattern, path || WORKSPACE, signal)).join('\n') ||
    'No files match. * stays in one directory; **/ goes into all.',
});

interface GrepInput {
  pattern: string;
  path?: string;
  glob?: string;
  output_mode?: 'content' | 'files_with_matches' | 'count';
  max_count?: number;
}

/** `grep`. It stops at 1,000 matches by default, unless it only counts, and says what it left out or could not read. */
export function grepFiles(compile: CompileRegex): Tool {
  return defineTool<GrepInput>({
    spec: spec(
      'grep',
      'Find lines that contain pattern or match it as a regex (RE2; (?i) ignores case), under path (default /workspace). glob filters files. Shows the lines unless output_mode says otherwise.',
      {
        pattern: STRING,
        path: STRING,
        glob: STRING,
        output_mode: { enum: ['content', 'files_with_matches', 'count'] },
        max_count: { type: 'integer', minimum: 1 },
      },
      'pattern',
    ),
    kind: 'read',
    accesses: ({ path }): Access[] => [{ operation: 'read', path: normalize(path || WORKSPACE), search: true }],
    async run({ pattern, path, glob, output_mode = 'content', max_count }, { files, signal }) {
      const most = max_count ?? (output_mode === 'count' ? Infinity : 1000);
      const firstOnly = output_mode === 'files_with_matches';
      const found = await grep(files, compile, pattern, {
        path: path || WORKSPACE,
        glob,
        maxCount: most + 1,
        firstOnly,
        signal,
      });
      const matches = found.matches.slice(0, most);
      const counts = new Map<string, number>();
      for (const { path } of matches) counts.set(path, (counts.get(path) ?? 0) + 1);
      const lines =
        output_mode === 'content'
          ? matches.map(({ path, line, text }) => `${path}:${line}: ${excerpt(text, pattern, found.regex)}`)
          : Array.from(counts, ([path, count]) => (firstOnly ? path : `${path}: ${count}`));
      if (!matches.length)
        lines.push(found.badRegex ? `No matches as plain text. As a regex: ${found.badRegex}` : 'No matches.');
      if (found.foreign.length)
        lines.push(`[Not UTF-8 text, so a match may be missed: ${found.foreign.slice(0, 20).join(', ')}]`);
      if (found.matches.length > most)
        lines.push(`[Stopped at ${most} matches. Narrow the search, or raise max_count.]`);
      if (found.unread.length)
        lines.push(`[Could not read ${found.unread.length}, so not searched: ${found.unread.slice(0, 10).join(', ')}]`);
      return {
        content: lines.join('\n'),
        outside: [...counts.keys(), ...found.unread].some((path) => !isWithin(path, '/memories')),
      };
    },
  });
}

/** A long line is cut to the part around the match. */
function excerpt(text: string, pattern: string, regex?: Regex): string {
  if (text.length <= LINE) return text;
  const start = head(
    text,
    Math.max(0, (text.includes(pattern) ? text.indexOf(pattern) : regex!.search(text)) - LINE / 2),
  ).length;
  return `${start ? '…' : ''}${head(text.slice(start), LINE)}…`;
}
