import { launchTasks } from '../agent/background.js';
import { publicId } from '../agent/session.js';
import { checkDepth } from '../agent/subagent.js';
import { BOOLEAN, defineTool, spec, STRING, type Tool } from '../agent/tool.js';
import { textBlock } from '../protocol/content.js';

interface TaskInput {
  description: string;
  subagent_type?: string;
  background?: boolean;
  fork?: boolean;
}

/** `kinds` are the subagents to choose from, the default first. */
export function taskTool(kinds: { name: string; description: string }[]): Tool {
  const listed = kinds.map(({ name, description }) => `- ${name}: ${description}`).join('\n');
  return defineTool<TaskInput>({
    spec: spec(
      'task',
      `Hand work to a subagent and get its answer. fork gives it this conversation so far. Set background only if you have other work meanwhile. Types:\n${listed}`,
      { description: STRING, subagent_type: STRING, background: BOOLEAN, fork: BOOLEAN },
      'description',
    ),
    kind: 'resumable',
    async run({ description, subagent_type: agent, background, fork }, { session, signal, id, key }) {
      if (!description.trim()) throw new Error('The description is empty. Say what the subagent is to do.');
      if (agent && !kinds.some(({ name }) => name === agent)) {
        throw new Error(`There is no subagent type ${agent}. Use one of: ${kinds.map(({ name }) => name).join(', ')}.`);
      }
      checkDepth(session);
      const task = { id, key, description, agent, fork };
      if (!background) return session.profile.delegate(session, task, signal);
      return {
        content: `Started in the background, with task_id ${task.id}. End your turn to wait for it.`,
        taskStarted: task,
      };
    },
  });
}

/** `manage_task`, for the calling agent's own background subagents. It fails for one that is not at work. */
export const manageTask = defineTool<{ task_id: string; action: 'check' | 'message' | 'cancel'; message?: string }>({
  spec: spec(
    'manage_task',
    'Check on, message or cancel a background subagent that you started.',
    { task_id: STRING, action: { enum: ['check', 'message', 'cancel'] }, message: STRING },
    'task_id',
    'action',
  ),
  kind: 'write',
  async run({ task_id, action, message }, { session }) {
    const { background, journal, run } = session;
    launchTasks(session);
    const task = background.get(task_id);
    const over = () =>
      new Error(
        `${task_id} is not at work. If it finished, its answer comes to you as a notice. At work: ${journal.state.tasks.map(({ id }) => id).join(', ') || 'none'}.`,
      );
    if (!task) throw over();

    if (action === 'cancel') {
      task.cancel.abort();
      await task.done;
      await run.approvals.withdraw(publicId(session, task_id));
      return { content: 'Cancelled. What it had changed stays changed.', taskEnded: task_id };
    }
    const child = (await task.child).journal;
    const { ending, todos, text, outside, run: progress } = child.state;
    if (ending) throw over();
    if (action === 'check') {
      const plan = todos.map(({ content, status }) => `\n- [${status}] ${content}`).join('');
      return {
        content: `At work, after ${progress.steps} steps.${plan}${text && `\nIts last message: ${text}`}`,
        outside,
      };
    }
    if (!message?.trim()) throw new Error('Give the message to send.');
    await child.post({
      type: 'user',
      text: message,
      files: [],
      content: [textBlock(message)],
      effects: { outside: journal.state.outside },
    });
    return 'Sent. It reads the message at its next step.';
  },
});
