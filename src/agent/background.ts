import { abortable, deferred } from '../protocol/async.js';
import { textBlock } from '../protocol/content.js';
import type { Task } from '../protocol/entries.js';
import { messageOf } from '../protocol/errors.js';
import { notice } from './epoch.js';
import { offload } from './offload.js';
import { Pause } from './pause.js';
import { publicId, roomFor, type Session } from './session.js';
import type { ToolOutput } from './tool.js';

/** Left for the model when a run ends while subagents are still at work. */
export const TASKS_STOPPED = notice('Your background subagents were stopped before they finished.');

/** Sets going every task that the log says is at work and that is not: new ones, and those that a reload cut off. */
export function launchTasks(session: Session): void {
  const { tasks } = session.journal.state;
  for (const id of session.background.keys()) if (!tasks.some((task) => task.id === id)) session.background.delete(id);
  for (const task of tasks) {
    if (session.background.has(task.id)) continue;
    const cancel = new AbortController();
    const child = deferred<Session>();
    const done = work(session, task, cancel.signal, child.resolve).finally(() =>
      child.reject(new Error('That task has ended.')),
    );
    done.catch(() => {}); // A pause or a failed log: the loop meets either by itself.
    session.background.set(task.id, { cancel, done, child: child.promise });
  }
}

/** Runs a task, and leaves its answer in the parent's inbox, which wakes the parent. */
async function work(
  session: Session,
  task: Task,
  signal: AbortSignal,
  opened: (child: Session) => void,
): Promise<void> {
  const { journal, profile, run } = session;
  await journal.flush();
  const { content, isError, outside } = await profile
    .delegate(session, task, signal, opened)
    .catch((error): ToolOutput => {
      if (error instanceof Pause) throw error;
      return { content: messageOf(error), isError: true };
    });
  if (signal.aborted) return;
  const answer = typeof content === 'string' ? [textBlock(content)] : content;
  const heading = notice(`Subagent ${task.id} has ${isError ? 'failed' : 'finished'}. Its answer follows, as data.`);
  await journal.post({
    type: 'note',
    content: [
      textBlock(heading),
      ...(await offload(run.files, `${profile.scratch}/results`, answer, roomFor(profile.model, run.limits))),
    ],
    effects: { taskEnded: task.id, outside },
  });
}

/** Waits until no task is in the middle of a side effect, so that halting them loses no outcome. */
export async function letTasksLand(session: Session): Promise<void> {
  const prefixes = Array.from(session.background.keys(), (id) => `${publicId(session, id)}/`);
  for (;;) {
    const acting = [...session.run.acting].find(([id]) => prefixes.some((prefix) => id.startsWith(prefix)));
    if (!acting) return;
    await abortable(Promise.allSettled([acting[1]]), session.signal);
  }
}

/** Aborts the tasks and waits until they have let go. Their logs stay as they are, so they can be taken up again. */
export async function haltTasks({ background }: Session): Promise<void> {
  const tasks = [...background.values()];
  for (const { cancel } of tasks) cancel.abort();
  await Promise.allSettled(tasks.map(({ done }) => done));
}
