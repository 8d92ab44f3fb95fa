import { textBlock, totalTokens } from '../protocol/content.js';
import type { Ending } from '../protocol/entries.js';
import { epochFits, gatherNews, notice, startEpoch } from './epoch.js';
import { runCalls } from './gate.js';
import type { Session } from './session.js';
import type { State } from './state.js';
import { step } from './step.js';

/** How many replies in a row may stop for each of these reasons before the run does. */
const MOST_IN_A_ROW: Record<string, number> = { max_tokens: 3, pause_turn: 10 };

/**
 * Reads the state and does the next thing, until the run ends. Starting, resuming and recovering are all this.
 * It returns with no `await` since it last looked at the inbox, so a caller that stores the ending at once loses no message.
 */
export async function runLoop(session: Session, end: (ending: Ending) => void): Promise<void> {
  const { journal, signal } = session;
  const { state } = journal;
  let fits = epochFits(session);
  for (;;) {
    await runCalls(session);
    signal.throwIfAborted();
    const ending = hasLastWord(state) ? conclude(session) : overLimit(session);
    if (ending) return end(ending);

    // News waits for the user's next message, so that a step between tool calls reads nothing.
    const news = fits && state.inbox.length ? await gatherNews(session) : {};
    if (state.calls.length || state.inbox.length) journal.add({ type: 'turn', ...news });
    if (!fits) await startEpoch(session, state.messages);
    fits = true;

    const halt = await step(session);
    if (halt && !state.inbox.length) return end(halt);
  }
}

/** Whether the model has finished speaking, and nothing waits for it. */
function hasLastWord({ reply, calls, inbox }: State): boolean {
  if (!reply || inbox.length || reply.stop === 'pause_turn') return false;
  return !calls.length || (reply.stop !== 'tool_use' && reply.stop !== 'max_tokens');
}

/** The ending that the last reply means. Gives none if it has put something in the inbox instead. */
function conclude({ journal }: Session): Ending | undefined {
  const { reply, run } = journal.state;
  const { stop } = reply!;
  if (stop === 'end_turn' || stop === 'stop_sequence' || stop === 'tool_use') return { status: 'done' };
  if (!run.steps || stop === 'stopped') {
    journal.add({
      type: 'note',
      content: [textBlock(notice('Your last reply was cut off. Continue from where it stopped.'))],
    });
    return undefined;
  }
  return stop === 'max_tokens'
    ? { status: 'limit', detail: 'The reply reached model.maxTokens.' }
    : { status: 'stopped', detail: `The model stopped with the unknown reason ${stop}.` };
}

function overLimit({ journal, run }: Session): Ending | undefined {
  const { steps, tokens } = run.limits;
  const { stop, count } = journal.state.streak;
  const detail =
    (journal.state.run.steps >= steps && `The run reached limits.steps (${steps}).`) ||
    (totalTokens(run.root.state.run.usage) >= tokens && `The run reached limits.tokens (${tokens}).`) ||
    (count >= (MOST_IN_A_ROW[stop] ?? Infinity) && `${count} replies in a row ended with ${stop}.`);
  return detail ? { status: 'limit', detail } : undefined;
}
