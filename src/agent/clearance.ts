import { isWithin } from '../fs/path.js';
import { denied, expand, type Access, type Mode } from '../fs/permissions.js';
import { abortable } from '../protocol/async.js';
import type { ToolInput } from '../protocol/content.js';
import type { Ask } from '../protocol/entries.js';
import { messageOf } from '../protocol/errors.js';
import { callFingerprint, type Question } from './approvals.js';
import { publicId, type Session } from './session.js';
import type { Tool, ToolOutput } from './tool.js';

/** A call on its way through the gate. */
export interface Call {
  id: string;
  key: string;
  input: ToolInput;
  /** Made by running code, not by the model: nothing of it is stored. */
  nested?: boolean;
}

/** A call that may run, with the files that it may touch though they need approval. */
interface Cleared {
  input: ToolInput;
  approved: Access[];
  edited?: boolean;
}

const REJECTED = 'The user rejected this call, so it did not run. Do not repeat it or get the same effect another way.';

/** Why an access needs approval when no rule of the site speaks of it. */
function defaultReason({ run, journal }: Session, { operation, path }: Access): string | undefined {
  if (operation === 'read') return undefined;
  if (isWithin(path, '/skills')) return 'Skills instruct the agent in every conversation.';
  if (run.localFolders.some((folder) => isWithin(path, folder))) return 'It changes a folder on your device.';
  if (run.memory.some((place) => isWithin(path, place)) && (journal.state.outside || run.root.state.outside)) {
    return 'Memory reaches every conversation, and this one has read outside content.';
  }
  return undefined;
}

/** The one permission check. `waived` turns off the prompts that are only defaults. */
export function modeOf(session: Session, access: Access, waived: boolean): Mode {
  return session.profile.policy(access) ?? (!waived && defaultReason(session, access) ? 'ask' : 'allow');
}

/** Names the protected areas that the accesses touch. Approving with `always` covers those areas, and no others. */
export function reasonFor(session: Session, accesses: Access[]): string {
  const reasons = accesses.map((access) => {
    const rule = session.profile.policy.askingRule(access);
    return rule ? `This site asks before the agent ${access.operation}s ${rule}.` : defaultReason(session, access);
  });
  return [...new Set(reasons)].join(' ');
}

/** What is wrong with an input, or undefined. */
export function checkInput({ run }: Session, tool: Tool, input: ToolInput): Promise<string | undefined> {
  return tool.check ? tool.check(input) : run.validate(tool.spec.input_schema, input);
}

/** Puts a question to the user, unless they have answered its like: with `always`, or by rejecting the very same call. */
export async function askUser(session: Session, question: Question, signal: AbortSignal, waivable = true) {
  const { granted, rejected, asks } = session.run.root.state;
  if (!asks.some(({ key }) => key === question.key)) {
    if (waivable && granted.includes(question.covers ?? question.approval.tool)) return { type: 'approve' } as const;
    if (rejected.includes(callFingerprint(question.approval))) return { type: 'reject', message: undefined } as const;
  }
  return session.run.approvals.ask(question, signal);
}

/** The first half of the gate: validate, hook, approve. Gives what may run, or the answer in its place. Throws to refuse. */
export async function clear(
  session: Session,
  tool: Tool,
  call: Call,
  signal: AbortSignal,
): Promise<Cleared | ToolOutput> {
  const { run, parentCallId } = session;
  const { name } = tool.spec;
  const callId = publicId(session, call.id);
  const key = `${parentCallId ? session.journal.id : ''}/${call.key}`;
  const check = (input: ToolInput) => checkInput(session, tool, input);
  const rule = Object.hasOwn(run.interruptOn, name) ? run.interruptOn[name] : undefined;

  async function validate(input: ToolInput): Promise<ToolInput> {
    const fault = await abortable(check(input), signal);
    if (fault) throw new Error(`Invalid input for ${name}. ${fault} Correct it and call again.`);
    return input;
  }

  async function hook(input: ToolInput): Promise<ToolInput> {
    const verdict = await run.hooks
      .beforeTool?.({ tool: name, input, callId, threadId: run.threadId }, { signal })
      .catch(blocked);
    if (verdict?.deny) blocked(verdict.deny);
    return verdict?.input ? validate(verdict.input) : input;
  }

  /** The accesses that need approval. Throws if any is denied. */
  async function asking(input: ToolInput, waived: boolean): Promise<Access[]> {
    const found = (tool.accesses?.(input) ?? []).map(async (named) => {
      if (named.search && !session.profile.policy.asksToRead) return [];
      const implied = await expand(run.files, named);
      if (!named.search && implied.some((access) => modeOf(session, access, waived) === 'deny')) throw denied(named);
      return implied.filter((access) => modeOf(session, access, waived) === 'ask');
    });
    return (await Promise.all(found)).flat();
  }

  const interrupts = async (input: ToolInput) =>
    typeof rule === 'function' ? rule(input, { signal }).catch(blocked) : rule;

  // After a reload the site can still deny the call, but its input stays what the user was shown.
  let input = await hook(await validate(call.input));
  const interrupt = await interrupts(input);
  let { approval, covers }: Partial<Ask> = run.root.state.asks.find((ask) => ask.key === key) ?? {};
  if (!approval) {
    const guarded = reasonFor(session, await asking(input, interrupt === false));
    const reason =
      guarded ||
      (interrupt === false && !tool.question ? undefined : await tool.asks?.(input, session)) ||
      (interrupt && 'This site asks before each use of this tool.');
    if (!reason) return { input, approved: await asking(input, false) };
    approval = { callId, tool: name, input, reason, ...(parentCallId && { parentCallId }) };
    covers = guarded ? `${name}:${guarded}` : tool.question ? `question:${key}` : tool.covers?.(input);
  }

  const decided = tool.preview && new AbortController();
  tool.preview?.(approval.input, decided!.signal);
  const decision = await askUser(
    session,
    { key, approval, covers, check, fleeting: call.nested },
    signal,
    !tool.question,
  ).finally(() => decided?.abort());
  switch (decision.type) {
    case 'reject':
      return { content: decision.message ? `${REJECTED} They said: ${decision.message}` : REJECTED, isError: true };
    case 'respond':
      return {
        content: tool.question
          ? decision.message
          : `The call did not run. The user answered instead: ${decision.message}`,
      };
    default: {
      const edited = decision.type === 'edit';
      input = edited ? await hook(await validate(decision.input)) : await validate(approval.input);
      if (edited) await interrupts(input);
      return { input, edited, approved: await asking(input, false) };
    }
  }
}

function blocked(cause: unknown): never {
  throw new Error(`The site blocked this call, so it did not run: ${messageOf(cause)}`);
}
