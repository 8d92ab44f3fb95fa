import { abortable } from '../protocol/async.js';
import { textBlock, type JsonSchema } from '../protocol/content.js';
import type { Task } from '../protocol/entries.js';
import { AgentError, toFailure } from '../protocol/errors.js';
import type { AgentEvent } from '../protocol/events.js';
import { subagentLog } from '../store/logs.js';
import { startEpoch } from './epoch.js';
import { askForFormat } from './format.js';
import { runLoop } from './loop.js';
import { offload } from './offload.js';
import { Pause } from './pause.js';
import { publicId, roomFor, type Profile, type Run, type Session } from './session.js';
import type { ToolOutput } from './tool.js';

/** A kind of subagent, as one parent may start it. */
export interface Kind {
  name: string;
  profile: Profile;
  format?: JsonSchema;
  /** Its view of the files, if it has skills of its own. */
  files?: Run['files'];
}

/** Runs a subagent on a log of its own. Called again for the same task, it goes on from where that log ends. */
export async function runSubagent(
  parent: Session,
  task: Task,
  { name, profile, format, files = parent.run.files }: Kind,
  signal: AbortSignal,
  opened?: (child: Session) => void,
): Promise<ToolOutput> {
  const { run } = parent;
  checkDepth(parent);
  const parentCallId = publicId(parent, task.id);
  const journal = await run.openJournal(subagentLog(parent.journal.id, task.key));
  const emit = (event: AgentEvent) => parent.emit({ parentCallId, ...event });
  const child: Session = {
    run: { ...run, files },
    profile,
    journal,
    signal,
    emit,
    parentCallId,
    depth: parent.depth + 1,
    background: new Map(),
  };
  const announce = (status: Extract<AgentEvent, { type: 'subagent' }>['status']) =>
    parent.emit({ type: 'subagent', callId: parentCallId, name, status });

  if (!journal.state.request.length) await brief(parent, child, task, format);
  opened?.(child);
  try {
    if (!journal.state.ending) {
      await inSlot(child, () => {
        announce('running');
        return runLoop(child, (ending) => journal.add({ type: 'end', ending }));
      });
    }
  } catch (error) {
    if (signal.aborted || error instanceof Pause) {
      announce(signal.aborted ? 'stopped' : 'limit');
      throw error;
    }
    journal.add({ type: 'end', ending: { status: 'failed', error: toFailure(error) } });
  } finally {
    await journal.flush();
  }

  await run.approvals.withdraw(parentCallId);
  const { outside } = journal.state;
  const ending = journal.state.ending!;
  announce(ending.status);
  if (ending.status === 'done') {
    return {
      content: 'output' in ending ? JSON.stringify(ending.output) : ending.text.trim() || '(no answer)',
      outside,
    };
  }
  const cause = ending.status === 'failed' ? ending.error.message : ending.detail;
  const words = ending.text && `\nIts last message: ${ending.text}`;
  return {
    content: `The subagent did not finish, and may have done part of the work. ${cause}${words}`,
    isError: true,
    outside,
  };
}

/** Throws `limit_exceeded`, in words for the model, if this agent is too deep to start a subagent. */
export function checkDepth({ depth, run }: Session): void {
  const { subagentDepth } = run.limits;
  if (depth < subagentDepth) return;
  throw new AgentError(
    'limit_exceeded',
    `Subagents go at most ${subagentDepth} deep (limits.subagentDepth). Do this work yourself.`,
  );
}

/** Starts the log: with the parent's context if the task forks it, and then with the task. */
async function brief(
  parent: Session,
  child: Session,
  { description, fork, skill }: Task,
  format?: JsonSchema,
): Promise<void> {
  const { messages, calls, skills, outside } = parent.journal.state;
  if (fork && !child.journal.last) await startEpoch(child, calls.length ? messages.slice(0, -1) : messages, { skills });
  const room = skill ? Infinity : roomFor(child.profile.model, child.run.limits);
  const content = await offload(child.run.files, `${child.profile.scratch}/messages`, [textBlock(description)], room);
  if (format) content.push(textBlock(askForFormat(format)));
  child.journal.add({
    type: 'user',
    text: skill ? `Follow the skill ${skill.name}.` : description,
    files: [],
    content,
    format,
    effects: { skill: skill && { ...skill, block: 0 }, outside },
  });
}

/** Each depth has slots of its own, so that parents who wait for their children cannot hold them all. */
async function inSlot({ run, depth, signal }: Session, work: () => Promise<void>): Promise<void> {
  const working = (run.working[depth] ??= new Set());
  while (working.size >= Math.max(1, run.limits.subagents)) await abortable(Promise.race(working), signal);
  const done = work();
  const slot: Promise<unknown> = done.catch(() => {}).then(() => working.delete(slot));
  working.add(slot);
  await done;
}
