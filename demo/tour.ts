// The tour's model is a script. It reads its place from the request alone, so it too goes on after a reload.
import type { Block, ModelOptions, Skill } from 'deeptab';
import { bestReference, bestSkill } from './match.js';
import { plan, progressOf, type Progress, type Step } from './progress.js';
import { briefTask, refundTask, scriptTask } from './tasks.js';

const WORD_MS = 14;

/** A model that walks through one skill: it plans, loads the skill, reads a reference, and then does a task with it. */
export function tour(listSkills: () => Promise<Skill[]>): ModelOptions {
  return {
    id: 'tour',
    async respond(request, { signal, emit }) {
      const skills = (await listSkills()).filter((skill) => skill.enabled && skill.modelInvocable);
      const [text, ...calls] = nextStep(progressOf(request), skills);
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

function nextStep(progress: Progress, skills: Skill[]): Step {
  const { ask, done, last, failure } = progress;
  if (failure?.startsWith('The user rejected')) return ['You said no, so it did not run, and nothing has changed.'];
  if (last && done.get(last)!.output.startsWith('The call did not run')) {
    return ['You replied instead, so it did not run. A model would go on from your words; a script cannot.'];
  }
  if (failure) return [`That call failed, and a script cannot work around it as a model would.\n\n> ${failure}`];

  const match = bestSkill(skills, ask);
  const loaded = done.get('activate_skill');
  const skill =
    skills.find(({ name }) => name === loaded?.input.name) ??
    match ??
    skills.find(({ resources }) => resources.length) ??
    skills[0];
  if (!skill) return ['There is no skill to show. Drop a folder with a `SKILL.md` in it here, then ask again.'];

  const instructions = loaded?.output ?? '';
  const reference = bestReference(skill, instructions);
  const task = refundTask(skill, progress) ?? scriptTask(skill, progress) ?? briefTask(skill, progress);
  const steps = [`Load the ${skill.name} skill`, ...(reference ? ['Read its reference'] : []), task.title];

  if (!loaded) {
    const choice = match
      ? `**${skill.name}** fits your words best.`
      : `No skill fits your words, so I will show you **${skill.name}**.`;
    return [
      `${choice} So far the agent knows only its name and description.`,
      plan(steps, 0),
      ['activate_skill', { name: skill.name }],
    ];
  }
  if (reference && !done.has('read_file')) {
    return [
      'Now it has the instructions. Other files load only when they are read.',
      ['read_file', { file_path: `/skills/${skill.name}/${reference}` }],
    ];
  }
  const [text, ...calls] = task.next();
  if (calls.length > 0)
    return [text, ...(/^(activate_skill|read_file)$/.test(last!) ? [plan(steps, steps.length - 1)] : []), ...calls];
  return last === 'write_todos' ? [text] : ['', plan(steps, steps.length)];
}
