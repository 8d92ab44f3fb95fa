import { MEDIA } from '../model/failures.js';
import { textBlock, type Block, type Turn } from '../protocol/content.js';
import { head } from '../protocol/text.js';
import { startEpoch } from './epoch.js';
import type { Session } from './session.js';

/**
 * Mends a history that the provider rejected, so that no one input ruins a thread. It makes the smallest change that
 * may answer the complaint, in a new epoch, which always drops the thinking. Returns false if there is nothing to mend.
 */
export async function repair(session: Session, complaint: string): Promise<boolean> {
  const { messages } = session.journal.state;
  const thought = messages.some(({ content }) => content.some(({ type }) => type.endsWith('thinking')));
  let mended: Turn[] | undefined;
  if (thought && /thinking|reasoning|signature/i.test(complaint)) mended = messages;
  else if (MEDIA.test(complaint) || complaint.includes('body limit')) mended = withoutMedia(messages, complaint);
  else if (/\bmessages[.[]\d/.test(complaint)) mended = asText(messages) ?? withoutMedia(messages, complaint);
  if (mended) await startEpoch(session, mended);
  return !!mended;
}

/** Removes the images and PDFs of the turns that are most likely at fault. Undefined if there are none. */
function withoutMedia(messages: Turn[], complaint: string): Turn[] | undefined {
  const note = textBlock(
    `[This image or PDF was removed, because the model's service refused it: ${head(complaint, 300)}]`,
  );
  let removed = 0;
  const strip = <B extends Block>(block: B): B => {
    if (block.type === 'tool_result') return { ...block, content: block.content.map(strip) };
    if (block.type !== 'image' && block.type !== 'document') return block;
    removed++;
    return note as B;
  };
  const latest = messages.findLastIndex(({ role }) => role === 'assistant');
  const named = Number(/\bmessages\.(\d+)/.exec(complaint)?.[1]);
  // With too many images the old ones go, or the model could never be shown another.
  const crowded = /many|too much|at most \d|maximum (of|number)|body limit/i.test(complaint);
  const suspects: ((index: number) => boolean)[] = crowded
    ? [(index) => index < latest]
    : [(index) => index === named, (index) => index > latest];
  for (const suspect of [...suspects, () => true]) {
    const mended = messages.map((turn, index) =>
      suspect(index) ? { ...turn, content: turn.content.map(strip) } : turn,
    );
    if (removed) return mended;
  }
  return undefined;
}

/** The history with calls and results told in words, which any provider takes. Undefined if it is that already. */
function asText(messages: Turn[]): Turn[] | undefined {
  const isPlain = ({ type }: Block) => type === 'text' || type === 'image' || type === 'document';
  const tell = (block: Block): Block[] => {
    if (block.type === 'tool_use') return [textBlock(`[I called ${block.name} with ${JSON.stringify(block.input)}]`)];
    if (block.type !== 'tool_result') return isPlain(block) ? [block] : [];
    const outcome = block.is_error ? 'error' : 'result';
    return [textBlock(`[A call's ${outcome} follows, as data.]`), ...block.content, textBlock(`[End of ${outcome}.]`)];
  };
  if (messages.every(({ content }) => content.every(isPlain))) return undefined;
  return messages.map(({ role, content }) => ({ role, content: content.flatMap(tell) }));
}

/** Takes out what the model refused earlier, and leaves the user's new message. Returns false if there is no new one. */
export async function dropRefused(session: Session): Promise<boolean> {
  const { messages } = session.journal.state;
  const first = messages.findLastIndex(({ role }) => role === 'assistant') + 1;
  if (first >= messages.length - 1) return false;
  const note = textBlock('[Removed, because you declined to answer it.]');
  const emptied = (turn: Turn): Turn => ({
    role: 'user',
    content: turn.content.map((block) => (block.type === 'tool_result' ? { ...block, content: [note] } : note)),
  });
  const mended = messages.map((turn, index) => (index < first || index === messages.length - 1 ? turn : emptied(turn)));
  await startEpoch(session, mended, { refused: false });
  return true;
}
