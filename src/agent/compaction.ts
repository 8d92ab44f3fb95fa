import { textBlock, textOf, type Block, type ModelRequest, type Turn } from '../protocol/content.js';
import type { Carried } from '../protocol/entries.js';
import { AgentError, toFailure } from '../protocol/errors.js';
import { guessTokens, head, tail } from '../protocol/text.js';
import { ask, spend } from './ask.js';
import { notice, startEpoch } from './epoch.js';
import { contextTokens, threshold, weigh } from './measure.js';
import { saveAside } from './offload.js';
import type { Session } from './session.js';

const INSTRUCTION = notice(
  'The context is nearly full, and a summary will replace it. Do not call tools or go on with the task. Write the summary now, so that you can continue from it alone: what the user wants and has ruled out, decisions and their reasons, what is done (with every action that must not be repeated), what you learned, the files that matter, and the next steps. Keep exact names, ids and figures. Your plan, your active skills and the current request are kept apart from it.',
);

/**
 * Replaces the history with a summary and its latest rounds, in a new epoch. If it fails, the log is as it was.
 * `overflows` counts the times in a row that the provider has said that the history is too long.
 */
export async function compact(session: Session, overflows: number): Promise<void> {
  const { journal, run, emit } = session;
  const { messages, epoch } = journal.state;
  const size = contextTokens(session);
  // After an overflow, the window is evidently no larger than this.
  const room = Math.min(threshold(session), overflows ? size / overflows : Infinity);
  const cut = overflows > 1 ? messages.length : findCut(messages, room - weigh(messages.slice(0, 1)).tokens);
  emit({ type: 'compaction', phase: 'start' });
  try {
    const history = flatten(messages);
    const summary = await summarise(session, requests(session, history, cut, size, overflows > 0));
    const path = await saveAside(run.files, `${session.profile.scratch}/history`, history);
    const kept = messages.slice(cut);
    const { content, skills } = carryOver(journal.state, kept, room - guessTokens(JSON.stringify(epoch)));
    const opening = notice(`This conversation was summarised to make room. The full text is in ${path}.\n\n${summary}`);
    await startEpoch(session, [{ role: 'user', content: [opening, ...content].map(textBlock) }, ...kept], { skills });
  } catch (error) {
    emit({ type: 'compaction', phase: 'failed' });
    throw error;
  }
  emit({ type: 'compaction', phase: 'done' });
}

/** Where the kept rounds start: at a reply, so that no call is parted from its result. The latest round may be larger. */
function findCut(messages: Turn[], room: number): number {
  let cut = messages.length;
  for (let index = cut - 1; index > 0; index--) {
    if (messages[index]!.role !== 'assistant') continue;
    const { tokens, bytes, images } = weigh(messages.slice(index));
    const first = cut === messages.length;
    if (tokens > room * (first ? 0.4 : 0.1) || bytes > (first ? 22e6 : 4e6) || images > 40) break;
    cut = index;
  }
  return cut;
}

/** Ways to ask for the summary, best first. The first two start as earlier requests did, so they read from the cache. */
function* requests(
  session: Session,
  history: string,
  cut: number,
  size: number,
  overflowed: boolean,
): Iterable<ModelRequest> {
  const { epoch, messages } = session.journal.state;
  const { contextWindow, maxTokens } = session.profile.model;
  const { system, tools } = epoch!;
  const output = (input: number) => Math.min(maxTokens.usual, 16_000, Math.max(1024, contextWindow - input - 500));
  const extending = (start: Turn[], input: number): ModelRequest => ({
    system,
    tools,
    messages: [...start, { role: 'user', content: [textBlock(INSTRUCTION)] }],
    maxTokens: output(input),
  });
  if (!overflowed && size < contextWindow - 2000) yield extending(messages, size);
  if (cut < messages.length) yield extending(messages.slice(0, cut), size - weigh(messages.slice(cut)).tokens);

  let length = Math.floor(history.length * Math.min(1, (contextWindow * 0.7) / guessTokens(history)));
  for (let tries = 0; tries < 6; tries++, length >>= 1) {
    const text =
      length < history.length
        ? `${head(history, length >> 2)}\n[…]\n${tail(history, length - (length >> 2))}`
        : history;
    yield {
      system: 'You summarise a conversation between a user and an agent, for that agent.',
      tools: [],
      messages: [{ role: 'user', content: [textBlock(text), textBlock(INSTRUCTION)] }],
      maxTokens: output(guessTokens(text)),
    };
  }
}

async function summarise(session: Session, ways: Iterable<ModelRequest>): Promise<string> {
  let unusable = 0;
  for (const request of ways) {
    try {
      const { content, stop, usage } = await ask(session, request, () => {});
      await spend(session, usage);
      const summary = textOf(content).trim();
      if (summary && ['end_turn', 'stop_sequence', 'max_tokens'].includes(stop)) return summary;
      if (stop !== 'model_context_window_exceeded' && ++unusable === 3) break;
    } catch (error) {
      if (!['context_overflow', 'history_rejected'].includes(toFailure(error).code)) throw error;
    }
  }
  throw new AgentError(
    'context_overflow',
    'The conversation is too long, and the model gave no summary of it. Nothing was lost. Check model.contextWindow, then retry.',
  );
}

/** What a summary must not paraphrase, less what the kept rounds hold already. */
function carryOver(state: Carried, kept: Turn[], room: number): { content: string[]; skills: Carried['skills'] } {
  const { todos, tasks, request } = state;
  // Skills that would fill the new epoch by themselves give way, oldest first. The latest stays if it can fit at all.
  let tokens = 0;
  const fitting = state.skills
    .toReversed()
    .filter(({ text }, index) => (tokens += guessTokens(text)) < room * (index ? 0.5 : 1));
  const skills = state.skills.filter((skill) => fitting.includes(skill));
  const dropped = state.skills.filter((skill) => !fitting.includes(skill)).map(({ name }) => name);
  const notes = [
    dropped.length && `These skills are no longer loaded: ${dropped.join(', ')}.`,
    todos.length && `Your plan:\n${todos.map(({ content, status }) => `- [${status}] ${content}`).join('\n')}`,
    tasks.length &&
      `Subagents still at work:\n${tasks.map(({ id, description }) => `- ${id}: ${head(description, 200)}`).join('\n')}`,
  ].filter(Boolean);
  // What the kept rounds hold, or the inbox is about to deliver, must not be said twice.
  const said = [...kept.filter(({ role }) => role === 'user').flatMap(({ content }) => content), ...state.inbox];
  const present = new Set(said.map((block) => textOf(block.type === 'tool_result' ? block.content : [block])));
  const missing = (text: string) => text.trim() && !present.has(text);
  const asked = [...new Set(request)].filter(missing);
  return {
    skills,
    content: [
      ...skills.map(({ text }) => text).filter(missing),
      ...(notes.length ? [notice(notes.join('\n\n'))] : []),
      ...(asked.length
        ? [notice('The user began the current request with these words. Later ones outrank them.'), ...asked]
        : []),
    ],
  };
}

function flatten(messages: Turn[]): string {
  const show = (block: Block): string => {
    if (block.type === 'text') return block.text;
    if (block.type === 'tool_use') return `[call ${block.id}] ${block.name} ${JSON.stringify(block.input)}`;
    if (block.type === 'tool_result')
      return `[${block.is_error ? 'error' : 'result'} ${block.tool_use_id}]\n${block.content.map(show).join('\n')}`;
    return block.type === 'image' || block.type === 'document' ? `[${block.source.media_type}]` : '';
  };
  return messages
    .map(({ role, content }) => `## ${role}\n${content.map(show).filter(Boolean).join('\n')}`)
    .join('\n\n');
}
