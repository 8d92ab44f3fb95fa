import { textBlock, type Block, type Turn } from '../protocol/content.js';
import { head } from '../protocol/text.js';
import { startEpoch } from './epoch.js';
import type { Session } from './session.js';

/**
 * Mends a history that the provider rejected, so that no one input ruins a thread. Any new epoch drops the thinking.
 * If that is not the complaint, images and PDFs go too: those of the latest turn, or all if it has none.
 * Returns false if there is nothing to mend.
 */
export async function repair(session: Session, complaint: string): Promise<boolean> {
  const { messages } = session.journal.state;
  if (/thinking/.test(complaint)) {
    if (!messages.some(({ content }) => content.some(({ type }) => type.endsWith('thinking')))) return false;
    await startEpoch(session, messages);
    return true;
  }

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
  const stripFrom = (start: number): Turn[] =>
    messages.map((turn, index) => (index < start ? turn : { ...turn, content: turn.content.map(strip) }));
  let mended = stripFrom(messages.findLastIndex(({ role }) => role === 'assistant'));
  if (!removed) mended = stripFrom(0);
  if (removed) await startEpoch(session, mended);
  return removed > 0;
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
