import { html, nothing } from 'lit';
import { onSubmit, save, submitButton } from '../extras/forms.js';
import { picker, textButton } from '../icons.js';
import { hasOwnKey } from '../menu.js';
import { confirmation, type PageView } from './state.js';

/** The visitor's key, and their data as a whole. */
export function settings(view: PageView) {
  return html`${hasOwnKey(view) ? key(view) : nothing}${view.has('data') ? data(view) : nothing}`;
}

/** Takes the visitor's own key, and goes on with a run that failed for want of it. */
export function keyForm({ page, strings, visit }: PageView) {
  const submit = onSubmit((field) =>
    page.act(async () => {
      await visit.agent.key.set(field('key').trim(), { keep: !!field('keep') });
      await visit.checkKey();
      if (visit.conversation?.error?.code === 'authentication') void visit.conversation.resume();
    }),
  );
  // prettier-ignore
  return html`<form @submit=${submit}>
    <p>${strings.aboutKey}</p>
    <input class="entry" name="key" type="password" autocomplete="off" required aria-label=${strings.key} placeholder=${strings.key} />
    <div class="actions apart">
      <label class="actions"><input name="keep" type="checkbox" />${strings.keepKey}</label>${submitButton(strings.useKey)}
    </div>
  </form>`;
}

function key(view: PageView) {
  const { page, strings, visit } = view;
  const remove = () => page.act(() => visit.agent.key.remove().then(() => visit.checkKey()));
  const held = html`<p>${visit.key === 'kept' ? strings.keyKept : strings.keySet}</p>
    <div class="actions">${textButton(strings.removeKey, remove)}</div>`;
  return html`<h3>${strings.key}</h3>
    ${visit.key === 'missing' ? keyForm(view) : held}`;
}

function data(view: PageView) {
  const { page, strings, has } = view;
  const { agent } = view.visit;
  const exportAll = () => page.act(() => agent.export().then((file) => save(file, file.name)));
  const importAll = (zips: File[]) =>
    page.act(async () => {
      for (const zip of zips) await agent.import(zip);
      page.set({ success: strings.imported });
    });
  // An export can hold skills, so importing one is installing them.
  const buttons = html`<div class="actions">
    ${textButton(strings.exportData, exportAll)}
    ${has('skill-install') ? picker((open) => textButton(strings.importData, open), importAll) : nothing}
    ${textButton(strings.erase, () => page.set({ confirming: 'all' }), 'danger')}
  </div>`;
  return html`<h3>${strings.data}</h3>
    <p>${strings.aboutData}</p>
    ${page.confirming ? confirmation(view, strings.confirmErase, strings.erase, () => agent.clear()) : buttons}
    <small role="status">${page.success}</small>`;
}
