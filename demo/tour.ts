// The tour's model is a script. It reads its place from the request alone, so it too goes on after a reload.
import type { Block, ModelOptions, ModelRequest, Skill } from 'deeptab';
import { bestReference, bestSkill, exampleCommand } from './match.js';

const WORD_MS = 14;

type Call = [tool: string, input: Record<string, unknown>];
type Step = [text: string, ...calls: Call[]];

/** A model that walks through one skill: it plans, loads the skill, reads a reference, runs a script and writes a file. */
export function tour(listSkills: () => Promise<Skill[]>): ModelOptions {
  return {
    id: 'tour',
    async respond(request, { signal, emit }) {
      const skills = (await listSkills()).filter((skill) => skill.enabled && skill.modelInvocable);
      const [text, ...calls] = nextStep(request, skills);
      for (const delta of text.match(/\s*\S+/g) ?? []) {
        await new Promise((resolve) => setTimeout(resolve, WORD_MS));
        signal.throwIfAborted();
        emit({ type: 'text', delta });
      }
      const content = calls.map(([name, input]): Block => ({ type: 'tool_use', id: callId(), name, input }));
      return { content: text ? [{ type: 'text', text }, ...content] : content };
    },
  };
}

function callId(): string {
  return `tour_${Math.random().toString(36).slice(2)}`;
}

function nextStep(request: ModelRequest, skills: Skill[]): Step {
  const { ask, done, failure } = progress(request);
  if (failure) return [`That call failed, and a script cannot work around it as a model would.\n\n> ${failure}`];

  const match = bestSkill(skills, ask);
  const loaded = done.get('activate_skill');
  const skill =
    skills.find(({ name }) => name === loaded?.input.name) ??
    match ??
    skills.find(({ resources }) => resources.length) ??
    skills[0];
  if (!skill) return ['There is no skill to show. Drop a folder with a `SKILL.md` in it here, then ask again.'];

  const reference = bestReference(skill, loaded?.output ?? '');
  const command = exampleCommand(skill, loaded?.output ?? '');
  const steps = [
    `Load the ${skill.name} skill`,
    reference && 'Read its reference',
    command && 'Run its script',
    'Write a brief',
  ].filter(Boolean);
  const plan = (current: number): Call => [
    'write_todos',
    {
      todos: steps.map((content, i) => ({
        content,
        status: i < current ? 'completed' : i === current ? 'in_progress' : 'pending',
      })),
    },
  ];
  const read = done.get('read_file');
  const ran = done.get('execute');
  const written = done.get('write_file');

  if (!loaded) {
    const choice = match
      ? `**${skill.name}** fits your words best.`
      : `No skill fits your words, so I will show you **${skill.name}**.`;
    return [
      `${choice} So far the agent knows only its name and description.`,
      plan(0),
      ['activate_skill', { name: skill.name }],
    ];
  }
  if (reference && !read) {
    return [
      'Now it has the instructions. Other files load only when they are read.',
      ['read_file', { file_path: `/skills/${skill.name}/${reference}` }],
    ];
  }
  if (command && !ran) {
    return [
      'It has a script, which runs unchanged in a sandbox in this tab, once you allow it.',
      plan(steps.length - 2),
      ['execute', { command }],
    ];
  }
  if (!written) {
    // Each request has a file of its own, so the tour never overwrites an earlier one.
    const file_path = `/workspace/${skill.name}-brief-${Date.now().toString(36).slice(-5)}.md`;
    const content = brief(ask, skill, loaded.output, reference && read && [reference, read.output]);
    const printed = ran ? `The script printed:\n\n${ran.output}` : '';
    return [printed, plan(steps.length - 1), ['write_file', { file_path, content: `${content}\n\n${printed}`.trim() }]];
  }
  if (done.last !== 'write_todos') return ['', plan(steps.length)];
  return [
    `I wrote \`${String(written.input.file_path)}\`. Open it under **Files**, then reload: the conversation, the skills and the file stay.\n\n` +
      'A script can only quote the skill. Choose **Connect a model** to have the work itself done.',
  ];
}

/** The visitor's last request, and the calls made for it that have a result. */
function progress({ messages }: ModelRequest) {
  const blocks = messages.flatMap(({ role, content }) => content.map((block) => ({ role, block })));
  const start = blocks.findLastIndex(
    ({ role, block }) => role === 'user' && block.type === 'text' && !isNews(block.text),
  );
  const first = blocks[start]?.block;
  const calls = new Map<string, Extract<Block, { type: 'tool_use' }>>();
  const done = Object.assign(new Map<string, { input: Call[1]; output: string }>(), { last: '' });
  let failure: string | undefined;
  for (const { block } of blocks.slice(start + 1)) {
    if (block.type === 'tool_use') calls.set(block.id, block);
    const call = block.type === 'tool_result' && calls.get(block.tool_use_id);
    if (!call) continue;
    const output = block.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
    if (block.is_error) failure = output;
    done.set(call.name, { input: call.input, output });
    done.last = call.name;
  }
  return { ask: first?.type === 'text' ? first.text : '', done, failure };
}

/** Whether the agent, not the visitor, put this text in a user turn. */
function isNews(text: string): boolean {
  return text.startsWith('<system-notice>');
}

function brief(ask: string, skill: Skill, instructions: string, reference?: [path: string, text: string] | ''): string {
  const headings = [...instructions.replace(/^```[^]*?^```/gm, '').matchAll(/^#{1,3} +(.+)/gm)];
  const opening = (text: string) =>
    text
      .split('\n')
      .slice(0, 12)
      .map((line) => `> ${line.replace(/^ *\d+\t/, '')}`);
  return [
    `# Brief: ${skill.name}`,
    'Written by the scripted tour, from what the tools returned.',
    `## Request\n\n${ask}`,
    `## The skill\n\n${skill.description}`,
    headings.map(([, heading]) => `- ${heading}`).join('\n'),
    reference && `## From ${reference[0]}\n\n${opening(reference[1]).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
