import { abortable, deferred, type Deferred } from '../protocol/async.js';
import type { ToolInput } from '../protocol/content.js';
import { AgentError } from '../protocol/errors.js';
import type { AgentEvent } from '../protocol/events.js';
import type { Verdict } from '../protocol/rpc.js';
import { fingerprint } from '../protocol/text.js';
import type { Approval, Decision } from '../protocol/thread.js';
import type { Journal } from './journal.js';

/** An approval to raise, with what is needed to judge the answer. */
export interface Question {
  /** Binds the decision to one call. */
  key: string;
  approval: Approval;
  /** What `always` covers, if not the tool. */
  covers?: string;
  /** It comes from running code, which a reload ends, so it is not stored. */
  fleeting?: boolean;
  /** Says what is wrong with an edited input. */
  check?: (input: ToolInput) => Promise<string | undefined>;
}

/** Says what is wrong with an edit of a call that is not waiting now. */
type Check = (tool: string, input: ToolInput) => Promise<string | undefined> | undefined;

const LAPSED: Decision = { type: 'reject', message: 'The call was ended before the user decided.' };

/** The same for the same call, however the model orders its keys. */
export function callFingerprint({ tool, input }: Pick<Approval, 'tool' | 'input'>): string {
  const sorted = (_key: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return fingerprint(JSON.stringify([tool, input], sorted));
}

/** A thread's one queue of approvals, for agents of every depth. Questions and answers are kept in the thread's own log. */
export class Approvals {
  readonly #root: Journal;
  readonly #emit: (event: AgentEvent) => void;
  readonly #check: Check;
  readonly #waiting = new Map<string, Question & { answer: Deferred<Decision> }>();
  /** The keys of decided calls that are left to another tab. */
  readonly #left = new Set<string>();

  constructor(root: Journal, emit: (event: AgentEvent) => void, check: Check) {
    this.#check = check;
    this.#root = root;
    this.#emit = emit;
  }

  /** What calls are waiting on right now. */
  raised(): Approval[] {
    return Array.from(this.#waiting.values(), ({ approval }) => approval);
  }

  /** Gives the stored decision, or else waits for one. */
  async ask(question: Question, signal: AbortSignal): Promise<Decision> {
    const { key, approval, covers, fleeting } = question;
    if (covers) approval.scope = covers.startsWith('origin:') ? { origin: covers.slice(7) } : {};
    const stored = this.#root.state.asks.find((ask) => ask.key === key);
    if (stored?.decision)
      return this.#left.has(key) ? abortable(deferred<Decision>().promise, signal) : stored.decision;
    signal.throwIfAborted();
    const answer = deferred<Decision>();
    // It waits from before it is stored, since a decision can come meanwhile.
    this.#waiting.set(key, { ...question, answer });
    try {
      if (!fleeting && !stored) await this.#root.post({ type: 'ask', key, approval, covers });
      signal.throwIfAborted();
      if (this.#waiting.has(key)) this.#emit({ type: 'approval', ...approval });
      return await abortable(answer.promise, signal);
    } catch (error) {
      if (fleeting) this.#closed(approval);
      throw error;
    } finally {
      this.#waiting.delete(key);
    }
  }

  /** Closes the approvals of a subagent that has ended, and of those beneath it. */
  async withdraw(taskId: string): Promise<void> {
    for (const { key, approval, decision: made } of this.#root.state.asks) {
      if (made || !approval.callId.startsWith(`${taskId}/`)) continue;
      await this.#root.post({ type: 'decision', key, decision: LAPSED });
      this.#closed(approval);
    }
  }

  #closed({ callId, parentCallId }: Approval, decision: Decision = LAPSED): void {
    this.#emit({ type: 'decision', callId, decision, parentCallId });
  }

  /**
   * Stores a decision, whether or not its call is waiting now. A bad one is refused, and the approval stays.
   * The call goes on in this run only if `wakes` says so.
   */
  async decide({ callId, decision, nonce }: Verdict, wakes: (question: Question) => boolean): Promise<void> {
    const open: Question[] = [...this.#waiting.values(), ...this.#root.state.asks.filter((ask) => !ask.decision)];
    const question = open.find(({ approval }) => approval.callId === callId);
    if (!question) {
      throw new AgentError(
        'not_found',
        `No approval is pending for ${callId}. It may have been decided, or its run stopped.`,
      );
    }
    const { key, approval, covers = approval.tool } = question;
    const fault =
      decision.type === 'edit' &&
      (await (question.check?.(decision.input) ?? this.#check(approval.tool, decision.input)));
    if (fault) throw new AgentError('invalid_input', `The edited input is not valid for ${approval.tool}. ${fault}`);
    if (!wakes(question)) this.#left.add(key);
    const always = decision.type === 'approve' && decision.always;
    await this.#root.post({
      type: 'decision',
      key,
      nonce,
      decision,
      covers: always ? covers : decision.type === 'reject' ? callFingerprint(approval) : undefined,
    });
    this.#closed(approval, decision);
    if (!this.#left.has(key)) this.#waiting.get(key)?.answer.resolve(decision);
    this.#waiting.delete(key);
    if (!always) return;
    const covered = [...this.#waiting.values()].find((other) => (other.covers ?? other.approval.tool) === covers);
    if (covered) await this.decide({ callId: covered.approval.callId, decision, nonce }, wakes);
  }
}
