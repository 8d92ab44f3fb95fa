import type { ToolContext } from '../agent/tool.js';
import type { Profile } from '../agent/session.js';
import { encode, toBytes } from '../fs/bytes.js';
import { normalize, WORKSPACE } from '../fs/path.js';
import { messageOf } from '../protocol/errors.js';
import type { Invocation } from '../protocol/sandbox.js';
import { folderOf, SKILLS } from '../skills/entry.js';
import { pooled } from '../skills/pool.js';
import type { Draft } from './draft.js';
import type { Exchange } from './guests.js';
import { Mirror } from './mirror.js';
import { isUnfetched } from './reader.js';
import type { Edit } from './view.js';

const ALWAYS_THERE = [WORKSPACE, '/memories', SKILLS, '/tmp'];
const MOST_ARGUMENTS = 200;

/** Gives guests the files, and takes their changes into the draft of their call. */
export function openExchange(mounts: string[], draftOf: (context: ToolContext) => Draft) {
  const mirrors = new Map<Profile, Mirror>();

  function mirrorOf({ session: { profile } }: ToolContext): Mirror {
    return mirrors.get(profile) ?? mirrors.set(profile, new Mirror(profile.policy, mounts)).get(profile)!;
  }

  /** A program cannot wait for a download, so the skills that it may open are fetched before it starts. */
  async function fetchSkills({ session, files }: ToolContext, { argv, cwd, env, stdin }: Invocation, paths: string[]) {
    const script = new TextDecoder().decode(stdin.subarray(0, 65536));
    const mentions = [...argv, cwd, ...Object.values(env), ...paths, script].join('\n').match(/\/skills\/[^\s/:'"]+/g);
    const active = session.journal.state.skills.map(({ name }) => `${SKILLS}/${folderOf(name)}`);
    const listed = await Promise.all(
      [...new Set([...active, ...(mentions ?? [])])].map((folder) => files.list(folder, true).catch(() => [])),
    );
    await pooled(listed.flat().filter(isUnfetched), 8, ({ path }) => files.stat(path).catch(() => {}));
  }

  const exchange: Exchange = {
    async view({ context }, invocation) {
      const { files, session } = context;
      const draft = draftOf(context);
      const paths = invocation.argv.slice(1, MOST_ARGUMENTS).flatMap((argument) => {
        try {
          return [normalize(argument.replace(/^--[\w-]+=/, ''), invocation.cwd)];
        } catch {
          return [];
        }
      });
      await fetchSkills(context, invocation, paths);
      // Nor can it wait for the user, who is asked now about the files that its command line names.
      const approved: Edit[] = [];
      for (const path of paths.filter((path) => session.profile.policy({ operation: 'read', path }) === 'ask')) {
        const data = (await draft.stat(path))?.type === 'file' && (await draft.read(path).catch(() => undefined));
        if (data) approved.push([path, data]);
      }
      const fixed = [...ALWAYS_THERE, ...mounts].filter(
        (path) => session.profile.policy({ operation: 'read', path }) !== 'deny',
      );
      return {
        ...(await mirrorOf(context).view(files, session.run.threadId)),
        edits: [...fixed.map((path): Edit => [path, 'directory']), ...approved, ...draft.edits()],
      };
    },

    async take({ context, stderr }, edits) {
      const draft = draftOf(context);
      const { policy } = context.session.profile;
      const isDenied = ([path, content]: Edit) =>
        content && policy({ operation: 'write', path: normalize(path, '/') }) === 'deny';
      let refused = 0;
      const refuse = (error: unknown) => refused++ < 10 && stderr(encode(`Not saved: ${messageOf(error)}\n`));
      // What was moved to a place that refuses it must stay where it was.
      let keepAll = true;
      try {
        keepAll = edits.some(isDenied);
      } catch {
        // The path is refused below.
      }
      for (const [given, content] of edits) {
        try {
          const path = normalize(given, '/');
          if (content === 'directory') await draft.mkdir(path);
          else if (content)
            await draft.write(path, await toBytes(content instanceof Blob ? content : new Uint8Array(content)));
          else if (!keepAll && (await draft.stat(path))) await draft.remove(path);
        } catch (error) {
          // Another writer has put a file there, or one is hidden from the agent.
          if ((error as { code?: string }).code !== 'ENOTEMPTY') refuse(error);
        }
      }
      return !refused;
    },
  };

  return {
    ...exchange,
    changed: (volume: string, paths: string[]) => mirrors.forEach((mirror) => mirror.changed(volume, paths)),
  };
}
