import { html } from 'lit';
import type { Thread } from '../../index.js';
import { textButton } from '../icons.js';
import type { Row } from '../log.js';
import { textOf } from '../transcript.js';
import type { View } from '../view.js';
import { enterSubmits, nameOf, onSubmit, submitButton } from './forms.js';
import formStyles from './forms.styles.js';
import { wordsOf } from './words.js';

/** The chat adopts these when this part has loaded. */
export const styles = [formStyles];

const forking = new WeakSet<Thread>();

/** A field in place of one of the visitor's messages. Sending it goes on from there, with the same attachments. */
export function editor(row: Row, view: View) {
  const { visit } = view;
  const strings = wordsOf(view);
  const resend = (text: string) =>
    branch(view, row, true, async (thread) => {
      const paths = row.parts.flatMap((part) => (part.type === 'file' ? [part.path] : []));
      const files = await Promise.all(
        paths.map(async (path) => new File([await thread.files.read(path)], nameOf(path))),
      );
      return () => visit.send(text, files);
    });
  // prettier-ignore
  return html`<form class="editor" @submit=${onSubmit((field) => field('text').trim() && resend(field('text').trim()))}>
    <textarea class="entry" name="text" dir="auto" required data-focus aria-label=${strings.yourText} .value=${textOf(row)} @keydown=${enterSubmits}></textarea>
    <div class="actions">${textButton(strings.cancel, () => visit.set({ editing: undefined }))}${submitButton(strings.save)}</div>
  </form>`;
}

/** Asks for the last reply again. The calls before it stay, so none runs twice. */
export function regenerate(view: View): Promise<void> | undefined {
  const { visit } = view;
  const last = visit.conversation?.log.rows.at(-1);
  const isReply = last?.role === 'assistant' && last.parts.every(({ type }) => type !== 'tool');
  return last && branch(view, last, isReply, async () => () => visit.conversation?.resume());
}

/** Goes on in a copy of the thread up to a message. The thread as it was stays in the list, marked as earlier. */
async function branch(view: View, row: Row, before: boolean, prepare: (thread: Thread) => Promise<() => unknown>) {
  const { visit } = view;
  const { conversation, agent } = visit;
  const thread = conversation?.thread;
  if (!thread || forking.has(thread)) return;
  forking.add(thread);
  try {
    const goOn = await prepare(thread);
    const title = (await agent.threads()).find(({ id }) => id === thread.id)?.title ?? '';
    await thread.stop();
    const copy = await thread.fork(row.id!, { before });
    // A copy with no messages is not stored yet, and takes its title from its first.
    if (!before || conversation.hasEarlier || row !== conversation.log.rows[0]) await copy.rename(title);
    await thread.rename(wordsOf(view).earlierVersion(title));
    if (visit.conversation !== conversation) return;
    const { text } = visit.composer;
    visit.show(copy.id);
    visit.composer.load(text);
    void goOn();
  } catch (error) {
    conversation.report(error);
  } finally {
    forking.delete(thread);
  }
}
