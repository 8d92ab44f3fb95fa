import { html } from 'lit';
import { onSubmit, submitButton } from '../extras/forms.js';
import type { PageView } from './state.js';

const MEMORY = '/memories/AGENTS.md';

/** What the agent remembers, to read and change. A save never replaces, unasked, what the agent wrote meanwhile. */
export function memory({ page, strings, visit }: PageView) {
  const { files } = visit.agent;
  const read = () => files.readText(MEMORY).catch((error) => (error.code === 'not_found' ? '' : Promise.reject(error)));
  async function store() {
    const { edit } = page;
    const now = await read();
    if (edit && edit.from !== now) {
      edit.from = now;
      throw new Error(strings.memoryChanged);
    }
    if (edit) await files.write(MEMORY, edit.text);
    page.set({
      success: strings.saved,
      edit: page.edit === edit ? undefined : page.edit && { ...page.edit, from: edit?.text ?? now },
    });
  }
  return page.read('memory', read, (stored) => {
    const typed = (event: Event) =>
      page.set({
        edit: { text: (event.target as HTMLTextAreaElement).value, from: page.edit?.from ?? stored },
        success: undefined,
      });
    // prettier-ignore
    return html`<form class="memory" @submit=${onSubmit(() => page.act(store))}>
      <small>${strings.aboutMemory}</small>
      <textarea class="entry" dir="auto" aria-label=${strings.memory} .value=${page.edit?.text ?? stored} @input=${typed}></textarea>
      <div class="actions">${submitButton(strings.save)}<small role="status">${page.success}</small></div>
    </form>`;
  });
}
