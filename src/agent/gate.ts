import { abortable, allFinished } from '../protocol/async.js';
import { textBlock, textOf, type Content } from '../protocol/content.js';
import type { Entry } from '../protocol/entries.js';
import { messageOf } from '../protocol/errors.js';
import { unwrapCall } from '../protocol/tools.js';
import { launchTasks } from './background.js';
import { clear, type Call } from './clearance.js';
import { offload } from './offload.js';
import { Pause } from './pause.js';
import { publicId, roomFor, type Session } from './session.js';
import type { OpenCall } from './state.js';
import { openContext, type Store } from './tool-context.js';
import type { Tool, ToolOutput } from './tool.js';
import { outputOf, resultOf } from './transcript.js';

type Result = Extract<Entry, { type: 'result' }>;

const INTERRUPTED =
  'This call was interrupted, and its outcome is unknown: it may or may not have taken effect. Check before you repeat it.';

const nameOf = ({ block }: OpenCall) => unwrapCall(block).name;

/** Answers every open call. One with side effects runs alone, after those before it; the others run together. */
export async function runCalls(session: Session): Promise<void> {
  const { calls } = session.journal.state;
  // However many calls a reply makes, their results together stay a bounded part of the window.
  const room = Math.floor(roomFor(session.profile.model, session.run.limits) * Math.min(1, 3 / calls.length));
  const open = calls.filter(({ result }) => !result);
  const { profile, signal } = session;
  // After a reload, a call can be taken up before its server has answered.
  const absent = open.map(nameOf).filter((name) => !profile.tools.has(name));
  if (absent.length)
    await abortable(Promise.all(absent.map(async (name) => (await profile.late())?.expect(name))), signal);
  let together: Promise<void>[] = [];
  for (const call of open) {
    if (profile.tools.get(nameOf(call))?.kind === 'write') {
      await allFinished(together);
      together = [];
      const id = publicId(session, call.block.id);
      const settled: Promise<void> = settle(session, call, room, () => session.run.acting.set(id, settled));
      await settled.finally(() => session.run.acting.delete(id));
    } else together.push(settle(session, call, room));
  }
  await allFinished(together);
}

/** Answers the calls that are still open when a run is stopped. */
export function closeCalls(session: Pick<Session, 'journal' | 'emit' | 'parentCallId'>, notRun: string): void {
  for (const call of session.journal.state.calls) {
    if (!call.result) answer(session, call, { content: call.started ? INTERRUPTED : notRun, isError: true });
  }
}

/** Answers a call without running it. */
export function answer(
  session: Pick<Session, 'journal' | 'emit' | 'parentCallId'>,
  call: OpenCall,
  output: ToolOutput,
): void {
  const result = toResult(call.block.id, output);
  session.journal.add(result);
  announce(session, nameOf(call), result);
}

/** The gate: validate, hook, approve, run, offload, store. It throws only when the run is aborted or paused, or the log fails. */
async function settle(session: Session, call: OpenCall, room: number, onStart?: () => void): Promise<void> {
  const { journal, signal, profile, run } = session;
  const { id } = call.block;
  const { name, input } = unwrapCall(call.block);
  const tool = profile.tools.get(name);
  signal.throwIfAborted();
  session.emit({ type: 'tool_call', callId: publicId(session, id), tool: name, input });
  if (call.started && tool?.kind !== 'resumable') {
    const { ifUnloaded } = call.started;
    return answer(session, call, { content: ifUnloaded ?? INTERRUPTED, isError: !ifUnloaded });
  }
  if (!tool) return answer(session, call, { content: missing(session, name), isError: true });

  let stored: Result | undefined;
  const output = await pass(session, tool, { id, key: call.key, input }, signal, room, {
    async start() {
      onStart?.();
      journal.add({ type: 'start', callId: id, ifUnloaded: tool.ifUnloaded });
      await journal.flush();
    },
    async store(output, write) {
      const result = toResult(id, output);
      await journal.addWith(result, write, signal);
      stored = result;
    },
  });
  const result = stored ?? toResult(id, output);
  if (!stored) {
    const whole = output.skill || (tool.selfLimiting && !output.isError);
    if (!whole)
      result.content = await offload(run.files, `${profile.scratch}/results`, result.content, Math.max(room, 2000));
    journal.add(result);
  }
  // An outcome is stored at once, with whatever the loop adds before it next waits.
  if (tool.kind !== 'read') setTimeout(() => journal.hurry());
  announce(session, name, result);
  launchTasks(session);
}

/** How a call of the model's is written to the log. */
interface Recorder {
  start: () => Promise<void>;
  store: Store;
}

/** The gate up to the result, for the model's calls and for those that code makes. A failure becomes an error result. */
async function pass(
  session: Session,
  tool: Tool,
  call: Call,
  signal: AbortSignal,
  room: number,
  recorder?: Recorder,
): Promise<ToolOutput> {
  const fail = (error: unknown): ToolOutput => {
    signal.throwIfAborted();
    if (recorder && error instanceof Pause) throw error;
    return { content: messageOf(error), isError: true };
  };
  const cleared = await clear(session, tool, call, signal).catch(fail);
  if ('content' in cleared) return cleared;
  signal.throwIfAborted();
  if (tool.kind !== 'read') await recorder?.start();
  signal.throwIfAborted();

  const { afterTool } = session.run.hooks;
  // A hook must find the change made, and may replace the result, so with one they cannot commit together.
  const store = afterTool || cleared.edited ? undefined : recorder?.store;
  const { context, close } = openContext({
    session,
    tool,
    call,
    approved: cleared.approved,
    signal,
    room,
    store,
    passNested,
  });
  const running = (async () => tool.run(cleared.input, context))();
  const ran = await (tool.kind === 'resumable' ? running : abortable(running, signal)).finally(close).catch(fail);
  let output = typeof ran === 'string' ? { content: ran } : ran;

  if (afterTool) {
    const seen = { tool: tool.spec.name, input: cleared.input, callId: context.callId, threadId: session.run.threadId };
    output = await afterTool(
      { ...seen, output: textOf(toContent(output)), isError: !!output.isError },
      { signal },
    ).then(
      (change) => (change?.output === undefined ? output : { ...output, content: change.output }),
      (error) => ({
        ...output,
        skill: undefined,
        ...fail(`The call ran, but the site withheld its result: ${messageOf(error)}`),
      }),
    );
  }
  if (!cleared.edited) return output;
  return {
    ...output,
    content: [textBlock(`The user changed the input to ${JSON.stringify(cleared.input)}`), ...toContent(output)],
  };
}

/** Passes a call that running code made through the gate. Only its effects on the thread are stored. */
async function passNested(session: Session, name: string, call: Call, signal: AbortSignal, room: number) {
  const tool = session.profile.tools.get(name);
  session.emit({ type: 'tool_call', callId: publicId(session, call.id), tool: name, input: call.input });
  const output = tool
    ? await pass(session, tool, call, signal, room)
    : { content: missing(session, name), isError: true };
  // A skill's instructions go to the code, so they are not in context.
  const result = toResult(call.id, { ...output, skill: undefined });
  const { todos, outside, taskStarted, taskEnded } = output;
  if (todos || taskStarted || taskEnded || (outside && !session.journal.state.outside)) {
    await session.journal.post({ type: 'note', content: [], effects: result.effects });
    launchTasks(session);
  }
  announce(session, name, result);
  return { text: outputOf(result.content), isError: result.isError };
}

function missing({ journal, profile }: Session, name: string): string {
  const declared = journal.state.epoch?.tools.map((tool) => tool.name) ?? [];
  if (declared.includes(name)) return `The tool ${name} is unavailable now. Go on without it.`;
  const usable = declared.filter((other) => profile.tools.has(other)).slice(0, 60);
  const skill = usable.includes('activate_skill') ? ' If it is a skill, call activate_skill with its name.' : '';
  return `There is no tool named ${name}. It is misspelt, or unavailable now. Use one of: ${usable.join(', ')}.${skill}`;
}

/** The service takes no blank text, and only text in an error. */
function toContent({ content, isError }: ToolOutput): Content {
  const blocks = typeof content === 'string' ? [textBlock(content)] : content;
  const kept = blocks.filter((block) => (block.type === 'text' ? block.text.trim() : !isError));
  return kept.length ? kept : [textBlock(isError ? 'The tool failed, and gave no reason.' : '(no output)')];
}

function toResult(callId: string, output: ToolOutput): Result {
  const { content: _, isError = false, ...effects } = output;
  return { type: 'result', callId, content: toContent(output), isError, effects };
}

function announce(session: Pick<Session, 'emit' | 'parentCallId'>, tool: string, result: Result): void {
  const { callId, effects } = result;
  session.emit({ type: 'tool_result', callId: publicId(session, callId), tool, ...resultOf(result) });
  if (effects?.todos) session.emit({ type: 'todos', todos: effects.todos });
  if (effects?.skill) session.emit({ type: 'skill', name: effects.skill.name });
}
