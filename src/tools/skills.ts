import type { Profile } from '../agent/session.js';
import { defineTool, spec, STRING, type Tool } from '../agent/tool.js';
import type { Topic } from '../agent/topic.js';
import type { Access } from '../fs/permissions.js';
import type { Effects, SkillUse } from '../protocol/entries.js';
import { randomId } from '../protocol/text.js';
import type { Activation } from '../skills/activate.js';
import { briefSkills, type Only } from '../skills/catalog.js';
import { folderOf, SKILLS } from '../skills/entry.js';
import type { Library } from '../skills/library.js';

type Reach = Pick<Profile, 'skills' | 'policy'>;

const reading = (name: string): Access => ({ operation: 'read', path: `${SKILLS}/${folderOf(name)}/SKILL.md` });

/** A skill whose SKILL.md an agent may not read is hidden from it. */
const reachOf =
  ({ skills, policy }: Reach): Only =>
  (name) =>
    (skills?.includes(name) ?? true) && policy(reading(name)) !== 'deny';

/** The catalog and the pinned skills of one agent. With no `activate_skill` there is no catalog. */
export function skillsTopic(library: Library, has: (tool: string) => boolean, reach: Reach): Topic {
  const inReach = reachOf(reach);
  const only: Only = (name) => (has('activate_skill') || library.pinned.has(folderOf(name))) && inReach(name);
  return { name: 'skills', read: () => briefSkills(library, only) };
}

const ACTIVE = 'This skill is active already: its instructions are above. Follow them.';

/** Whatever arguments it was started with. */
const sameSkill = (a: SkillUse, b: SkillUse) =>
  a.name === b.name && a.version.split('/')[0] === b.version.split('/')[0];

/** Hands a skill with `context: fork` to a subagent, if this agent may start one. */
function forked({ tools }: Profile, { meta, text, use, outside }: Activation, id: string, key = id) {
  const task = tools.get('task');
  if (meta.context !== 'fork' || !task || task.unlisted) return undefined;
  const taskStarted = {
    id,
    key,
    description: text,
    agent: meta.agent,
    fork: true,
    skill: use,
  };
  return { content: 'A subagent carries out this skill. Its answer follows.', taskStarted, outside };
}

/** Adds the definitions of the tools that the skill names. */
async function withTools<Some extends Activation>({ late }: Profile, activation: Some): Promise<Some> {
  const names = activation.meta.metadata.include_tools;
  const tools = names && (await (await late())?.include(names));
  return tools ? { ...activation, text: `${activation.text}\n\n${tools}` } : activation;
}

/** `activate_skill` and `search_skills`, each held to the calling agent's skills. An active skill is not sent twice. */
export function skillTools(library: Library): Tool[] {
  return [
    defineTool<{ name: string }>({
      spec: spec(
        'activate_skill',
        "Load a skill's instructions. Call it first when a request matches one in <skills>.",
        { name: STRING },
        'name',
      ),
      kind: 'read',
      accesses: ({ name }) => [reading(name)],
      async run({ name }, { session, files, id, key }) {
        const activation = await withTools(
          session.profile,
          await (await library.work()).activate(name, reachOf(session.profile)),
        );
        const { text, use, pinned, outside } = activation;
        // A loosely spelled name must not get past a rule that asks first.
        if (use.name !== name) await files.read(reading(use.name).path);
        session.profile.warm?.(text);
        const earlier = session.journal.state.skills.find((active) => sameSkill(active, use));
        if (earlier || pinned) return { content: ACTIVE, skill: { ...use, version: (earlier ?? use).version } };
        return forked(session.profile, activation, id, key) ?? { content: text, skill: use, outside };
      },
    }),
    defineTool<{ query: string }>({
      spec: spec(
        'search_skills',
        'Find skills by keywords, those left out of the catalog too.',
        { query: STRING },
        'query',
      ),
      kind: 'read',
      async run({ query }, { session }) {
        const lines = await (await library.work()).search(query, reachOf(session.profile));
        return lines.join('\n') || 'No skill matches. Try other words or another language, or go on without one.';
      },
    }),
  ];
}

/** What the model gets with a message of the form `/name arguments`. Undefined for any other message. */
export async function expandSkillCommand(
  library: Library,
  profile: Profile,
  message: string,
): Promise<({ content: string } & Effects) | undefined> {
  const found = /^\s*\/\S/.test(message) && (await (await library.work()).expand(message, reachOf(profile)));
  if (!found) return undefined;
  const activation = await withTools(profile, found);
  const { text, use, pinned, outside, args } = activation;
  profile.warm?.(text);
  if (pinned && !args) return { content: ACTIVE, skill: use };
  // The subagent's context does not have this message yet.
  const task = { ...activation, text: `${text}\n\nThe user said: ${message}` };
  return (
    forked(profile, task, `skill_${randomId()}`) ?? {
      content: text,
      skill: use,
      outside,
    }
  );
}
