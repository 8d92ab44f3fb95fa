import { NO_USAGE, textBlock, type Block, type Delta, type ModelReply } from '../protocol/content.js';
import type { Ending } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import { randomId } from '../protocol/text.js';
import { ask, report, spend } from './ask.js';
import { answer, closeCalls } from './gate.js';
import { contextTokens } from './measure.js';
import { publicId, type Session } from './session.js';
import { toMessage } from './transcript.js';

const CUT =
  'Not run: your reply reached the output limit, so its calls may be incomplete. Make fewer or smaller calls. Write a long file in parts.';

/** Asks the model for the next reply and stores it. Gives an ending if the run cannot go on. */
export async function step(session: Session): Promise<Ending | undefined> {
  const { journal, emit, signal } = session;
  const {
    contextWindow,
    maxTokens: { usual, most },
  } = session.profile.model;
  // Some providers refuse a request whose input and output limit together pass the window.
  const left = Math.max(1024, contextWindow - Math.ceil(contextTokens(session) * 1.02));
  const { system, tools } = journal.state.epoch!;
  const request = { system, tools, messages: journal.state.messages };
  /** The text streamed by the current attempt. Undefined until it has streamed anything. */
  let streamed: string | undefined;
  const onDelta = (delta: Delta) => {
    streamed = (streamed ?? '') + (delta.type === 'text' ? delta.delta : '');
    emit(delta);
  };
  const discard = () => {
    if (streamed !== undefined) emit({ type: 'discard' });
    streamed = undefined;
  };

  try {
    for (let maxTokens = usual; ; maxTokens = most) {
      const reply = await ask(session, { ...request, maxTokens: Math.min(maxTokens, left) }, onDelta, discard);
      const malformed = reply.content.filter(
        (block) => block.type === 'tool_use' && reply.malformed?.includes(block.id),
      );
      const content = storable(session, reply.content);
      const spent = reply.stop === 'max_tokens' && !content.length;
      if (!spent && reply.stop !== 'refusal' && reply.stop !== 'model_context_window_exceeded') {
        if (content.length) streamed = undefined;
        store(session, { ...reply, content }, malformed);
        await report(session, reply.usage);
        return undefined;
      }
      discard();
      await spend(session, reply.usage);
      if (reply.stop === 'refusal')
        return { status: 'refused', detail: reply.detail ?? 'The model declined this request.' };
      if (!spent)
        throw new AgentError('context_overflow', 'The reply ran past the context window. Set model.contextWindow.');
      if (maxTokens === most)
        return { status: 'limit', detail: `The model thought for all of model.maxTokens (${most}).` };
    }
  } catch (error) {
    // What the user watched being written stays, as text alone: it has no call that could run.
    if (signal.aborted && streamed?.trim()) {
      store(session, { content: [textBlock(streamed)], stop: 'stopped', usage: NO_USAGE });
      streamed = undefined;
    }
    throw error;
  } finally {
    discard();
  }
}

/** The reply as the service will take it back: no blank text, no thinking at the end, and calls with valid names and unique ids. */
function storable({ journal }: Session, content: Block[]): Block[] {
  const kept = content.filter((block) => block.type !== 'text' || block.text.trim());
  while (kept.at(-1)?.type.endsWith('thinking')) kept.pop();
  kept.forEach((block, index) => {
    if (block.type !== 'tool_use') return;
    block.name = (block.name ?? '').replace(/[^\w-]/g, '_').slice(0, 128) || 'unnamed';
    const sameId = (other: Block) => other.type === 'tool_use' && other.id === block.id;
    const taken =
      kept.slice(0, index).some(sameId) || journal.state.messages.some(({ content }) => content.some(sameId));
    if (taken || !/^[\w-]+$/.test(block.id ?? '')) block.id = `call_${randomId()}`;
  });
  return kept;
}

/** Stores a reply and, in the same commit, the answers to those of its calls that must never run. */
function store(session: Session, { content, stop, usage }: ModelReply, malformed: Block[] = []): void {
  const { journal } = session;
  const entry = { type: 'assistant', content, stop, usage } as const;
  const message = toMessage(entry, journal.add(entry), publicId(session, ''));
  if (message) session.emit({ type: 'message', message });
  if (stop !== 'tool_use' && stop !== 'pause_turn') {
    return closeCalls(session, stop === 'max_tokens' ? CUT : `Not run: your reply ended with ${stop}.`);
  }
  for (const call of journal.state.calls.filter(({ block }) => malformed.includes(block))) {
    answer(session, call, {
      content: 'Not run: the input was not a valid JSON object. Send the call again.',
      isError: true,
    });
  }
}
