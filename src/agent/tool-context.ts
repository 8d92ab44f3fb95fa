import { guard, type Access } from '../fs/permissions.js';
import { abortable } from '../protocol/async.js';
import { fingerprint } from '../protocol/text.js';
import { unwrapCall } from '../protocol/tools.js';
import type { Alongside } from '../store/database.js';
import { askUser, modeOf, reasonFor, type Call } from './clearance.js';
import { publicId, type Session } from './session.js';
import type { Tool, ToolContext, ToolOutput } from './tool.js';

/** Stores a call's result together with the change that `write` makes. */
export type Store = (output: ToolOutput, write: (alongside: Alongside) => Promise<void>) => Promise<void>;

interface Setup {
  session: Session;
  tool: Tool;
  call: Call;
  /** The accesses that were approved before the call started. */
  approved: Access[];
  signal: AbortSignal;
  room: number;
  store?: Store;
  passNested: (
    session: Session,
    name: string,
    call: Call,
    signal: AbortSignal,
    room: number,
  ) => ReturnType<ToolContext['callTool']>;
}

const nameOf = ({ operation, path }: Access) => `${operation} ${path}`;

/** What one call may use while it runs. After `close` it can raise no approval and call no tool. */
export function openContext({ session, tool, call, approved, signal, room, store, passNested }: Setup) {
  const { run, parentCallId } = session;
  const callId = publicId(session, call.id);
  const over = new AbortController();
  const whileOpen = () => AbortSignal.any([signal, over.signal]);
  const answers = new Map<string, Promise<boolean>>();
  let children = 0;
  let delegating = 0;

  const ask: ToolContext['ask'] = ({ covers, reason, input }) => {
    if (!answers.has(covers)) {
      const approval = {
        callId: `${callId}/${++children}`,
        tool: tool.spec.name,
        input,
        reason,
        midway: true as const,
        ...(parentCallId && { parentCallId }),
      };
      const check = async () => 'Running code made this request, so it can only be approved or rejected.';
      const decision = askUser(session, { key: approval.callId, approval, covers, check, fleeting: true }, whileOpen());
      answers.set(
        covers,
        decision.then(({ type }) => type === 'approve'),
      );
    }
    return answers.get(covers)!;
  };

  const allowed = new Set(approved.map(nameOf));
  const files = guard(
    run.files,
    (access) => (allowed.has(nameOf(access)) ? 'allow' : modeOf(session, access, false)),
    async (accesses) => {
      const names = accesses.map(nameOf);
      const covers = `files:${fingerprint(names.join())}`;
      const agreed = await ask({ covers, reason: reasonFor(session, accesses), input: { files: names } });
      if (agreed) for (const name of names) allowed.add(name);
      return agreed;
    },
  );

  const context: ToolContext = {
    callId,
    id: call.id,
    key: call.key,
    signal,
    files,
    room,
    session,
    ask,
    waiting: () =>
      delegating > 0 || run.approvals.raised().some((approval) => approval.callId.startsWith(`${callId}/`)),
    output: (delta) => session.emit({ type: 'tool_output', callId, delta }),

    async callTool(called, given) {
      const { name, input } = unwrapCall({ name: called, input: given });
      over.signal.throwIfAborted();
      if (name === tool.spec.name) return { text: `${name} cannot call itself.`, isError: true };
      const nested = { id: `${call.id}/${++children}`, key: `${call.key}/${children}`, input, nested: true };
      const delegates = Number(session.profile.tools.get(name)?.kind === 'resumable');
      delegating += delegates;
      return passNested(session, name, nested, whileOpen(), room).finally(() => (delegating -= delegates));
    },

    change: (plan) =>
      run.writing(async () => {
        const { changes, content } = await abortable(plan(), signal);
        const output = { content: [content, ...(await files.review!(changes))].join('\n') };
        signal.throwIfAborted();
        await (store
          ? store(output, (alongside) => files.write(changes, alongside))
          : abortable(files.write(changes), signal));
        return output;
      }),
  };
  return { context, close: () => over.abort() };
}
