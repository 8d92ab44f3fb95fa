import { abortable } from '../protocol/async.js';
import { textBlock, totalTokens } from '../protocol/content.js';
import type { Ending } from '../protocol/entries.js';
import { toFailure } from '../protocol/errors.js';
import { haltTasks, launchTasks, letTasksLand } from './background.js';
import { epochFits, gatherNews, notice, startEpoch } from './epoch.js';
import { readAnswer } from './format.js';
import { runCalls } from './gate.js';
import { isCrowded } from './measure.js';
import { Pause } from './pause.js';
import type { Session } from './session.js';
import type { State } from './state.js';
import { step } from './step.js';

/** How many replies in a row may stop for each of these reasons before the run does. */
const MOST_IN_A_ROW: Record<string, number> = { max_tokens: 3, pause_turn: 10 };
/** How many times one step may mend its history and try again. */
const MOST_RECOVERIES = 3;

/**
 * Reads the state and does the next thing, until the run ends. Starting, resuming and recovering are all this.
 * It calls `end` with no `await` since it last looked at the inbox, so no message can slip in unanswered.
 */
export async function runLoop(session: Session, end: (ending: Ending) => void): Promise<void> {
  const { journal, signal, run } = session;
  const { state } = journal;
  let fits = epochFits(session);
  try {
    for (;;) {
      launchTasks(session);
      await runCalls(session);
      signal.throwIfAborted();
      if (state.tasks.some(({ skill }) => skill || hasLastWord(state))) {
        const tasks = Array.from(session.background.values(), ({ done }) => done);
        await abortable(Promise.race([journal.changed(), ...tasks]), signal);
        continue;
      }
      if (hasLastWord(state)) {
        const ending = await conclude(session);
        if (ending && !state.inbox.length) return end(ending);
        continue;
      }
      const limit = overLimit(session);
      if (limit) {
        await letTasksLand(session);
        return end(limit);
      }

      const news = fits && (state.calls.length || state.inbox.length) ? await gatherNews(session) : {};
      if (state.waiting.length && !session.depth) session.emit({ type: 'delivered' });
      if (state.calls.length || state.inbox.length) journal.add({ type: 'turn', ...news });
      if (!fits || (news.news && !epochFits(session))) await startEpoch(session, state.messages);
      fits = true;

      const stepping = stepWithRoom(session);
      if (!session.depth) run.acting.set('', stepping);
      const halt = await stepping.finally(() => session.depth || run.acting.delete(''));
      if (halt && !state.inbox.length) return end(halt);
    }
  } catch (error) {
    await letTasksLand(session);
    if (session.depth || !(error instanceof Pause)) throw error;
    end({ status: 'limit', detail: error.message });
  } finally {
    await haltTasks(session);
  }
}

/** Takes a step, making room before it if need be, and mending what the provider rejects. */
async function stepWithRoom(session: Session): Promise<Ending | undefined> {
  const { run, signal } = session;
  const upkeep = () => abortable(run.upkeep(), signal);
  if (isCrowded(session)) {
    // The history still fits, so a summary that fails is tried again at the next step.
    await upkeep()
      .then(({ compact }) => compact(session, 0))
      .catch(() => signal.throwIfAborted());
  }
  for (let recoveries = 0, overflows = 0; ; recoveries++) {
    try {
      const halt = await step(session);
      // The turn that was refused before may be what is refused again, and would then spoil every later one.
      if (
        halt?.status !== 'refused' ||
        !session.journal.state.refused ||
        !(await (await upkeep()).dropRefused(session))
      )
        return halt;
    } catch (error) {
      const { code, message } = toFailure(error);
      if (recoveries >= MOST_RECOVERIES) throw error;
      if (code === 'too_large' && (await (await upkeep()).repair(session, message))) continue;
      if ((code === 'context_overflow' || code === 'too_large') && overflows < 2)
        await (await upkeep()).compact(session, ++overflows);
      else if (code !== 'history_rejected' || !(await (await upkeep()).repair(session, message))) throw error;
    }
  }
}

/** Whether the model has finished speaking, and nothing waits for it. */
function hasLastWord({ reply, calls, inbox }: State): boolean {
  if (!reply || inbox.length || reply.stop === 'pause_turn') return false;
  return !calls.length || (reply.stop !== 'tool_use' && reply.stop !== 'max_tokens');
}

/** The ending that the last reply means. Gives none if it has put something in the inbox instead. */
async function conclude(session: Session): Promise<Ending | undefined> {
  const { reply, run, format } = session.journal.state;
  const { stop } = reply!;
  if (stop === 'end_turn' || stop === 'stop_sequence' || stop === 'tool_use') {
    return format ? readAnswer(session, format) : { status: 'done' };
  }
  if (!run.steps || stop === 'stopped') {
    const content = [textBlock(notice('Your last reply was cut off. Continue from where it stopped.'))];
    session.journal.add({ type: 'note', content });
    return undefined;
  }
  return stop === 'max_tokens'
    ? { status: 'limit', detail: 'The reply reached model.maxTokens.' }
    : { status: 'stopped', detail: `The model stopped with the unknown reason ${stop}.` };
}

function overLimit({ journal, run }: Session): Ending | undefined {
  const { steps, tokens } = run.limits;
  if (totalTokens(run.root.state.run.usage) >= tokens) throw new Pause(`The run reached limits.tokens (${tokens}).`);
  const { stop, count } = journal.state.streak;
  const detail =
    (journal.state.run.steps >= steps && `The run reached limits.steps (${steps}).`) ||
    (count >= (MOST_IN_A_ROW[stop] ?? Infinity) && `${count} replies in a row ended with ${stop}.`);
  return detail ? { status: 'limit', detail } : undefined;
}
