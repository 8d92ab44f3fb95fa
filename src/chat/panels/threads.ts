import { html } from 'lit';
import type { ThreadInfo } from '../../index.js';
import { escapeCancels, onSubmit, submitButton } from '../extras/forms.js';
import { TRASH } from '../extras/icons.js';
import { iconButton, PENCIL, textButton } from '../icons.js';
import { confirmation, list, searchable, when, type PageView } from './state.js';

/** The visitor's threads, to open, rename and delete. */
export function threads(view: PageView) {
  return view.page.read(
    'threads',
    () => view.visit.agent.threads(),
    (all) => {
      const { field, found } = searchable(view, all, ({ title }) => title);
      return html`${field}${list(view, found, all.length ? '' : view.strings.noThreads, (info) => html`<li>${row(info, view)}</li>`)}`;
    },
  );
}

function row({ id, title: stored, updatedAt }: ThreadInfo, view: PageView) {
  const { page, strings, visit } = view;
  const title = stored || strings.untitled;
  const isOpen = id === visit.conversation?.thread?.id;
  if (page.confirming === id) {
    return confirmation(view, strings.confirmDelete(title), strings.delete, () => visit.deleteThread(id));
  }
  if (page.renaming === id) {
    const rename = onSubmit((field) => page.act(() => visit.agent.thread(id).rename(field('text').trim())));
    const cancel = () => page.set({ renaming: undefined });
    // prettier-ignore
    return html`<form class="actions" @submit=${rename} @keydown=${escapeCancels(cancel)}>
      <input class="entry" name="text" dir="auto" autocomplete="off" required data-focus aria-label=${strings.title} .value=${stored} />
      ${submitButton(strings.save)}${textButton(strings.cancel, cancel, 'quiet')}
    </form>`;
  }
  const open = () => (isOpen ? visit.set({ panel: undefined }) : visit.show(id));
  return html`<button class="item" aria-current=${isOpen} @click=${open}>
      <span class="lines"><bdi class="cut">${title}</bdi><small>${when(updatedAt, strings)}</small></span>
    </button>
    ${iconButton(PENCIL, strings.about(strings.rename, title), () => page.set({ renaming: id, confirming: undefined }))}
    ${iconButton(TRASH, strings.about(strings.delete, title), () => page.set({ confirming: id, renaming: undefined }))}`;
}
