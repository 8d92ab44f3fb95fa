import { defineTool, spec, STRING, type Tool } from '../agent/tool.js';
import type { Topic } from '../agent/topic.js';
import type { Effects, SkillUse } from '../protocol/entries.js';
import { briefSkills } from '../skills/catalog.js';
import type { Library } from '../skills/library.js';

/** The catalog and the pinned skills, out of those named in `only`. With no `activate_skill` there is no catalog. */
export function skillsTopic(library: Library, has: (tool: string) => boolean, only?: string[]): Topic {
  return { name: 'skills', read: () => briefSkills(library, has('activate_skill') ? only : library.setup.pinned) };
}

const ACTIVE = 'This skill is active already: its instructions are above. Follow them.';

/** Whatever arguments it was started with. */
const sameSkill = (a: SkillUse, b: SkillUse) => a.name === b.name && a.version.split('/')[0] === b.version.split('/')[0];

export function skillTools(library: Library): Tool[] {
  return [
    defineTool<{ name: string }>({
      spec: spec('activate_skill', "Load a skill's instructions and the list of its files.", { name: STRING }, 'name'),
      kind: 'read',
      async run({ name }, { session }) {
        const { text, use, pinned, outside } = await (await library.work()).activate(name, session.profile.skills);
        const earlier = session.journal.state.skills.find((active) => sameSkill(active, use));
        if (earlier || pinned) return { content: ACTIVE, skill: { ...use, version: (earlier ?? use).version } };
        return { content: text, skill: use, outside };
      },
    }),
    defineTool<{ query: string }>({
      spec: spec('search_skills', 'Find skills by keywords, those left out of the catalog too.', { query: STRING }, 'query'),
      kind: 'read',
      async run({ query }, { session }) {
        const lines = await (await library.work()).search(query, session.profile.skills);
        return lines.join('\n') || 'No skill matches. Try other words or another language, or go on without one.';
      },
    }),
  ];
}

/** What the model gets with a message of the form `/name arguments`. Undefined for any other message. */
export async function expandSkillCommand(library: Library, message: string): Promise<({ content: string } & Effects) | undefined> {
  const activation = /^\s*\/\S/.test(message) && (await (await library.work()).expand(message));
  if (!activation) return undefined;
  const { text, use, pinned, outside, args } = activation;
  if (pinned && !args) return { content: ACTIVE, skill: use };
  return { content: `The user started this skill. Follow it now, with no need to activate it.\n${text}`, skill: use, outside };
}
