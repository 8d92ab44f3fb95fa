// The pages that lie over the conversation. They load when the first is opened.
import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { nameOf, save } from '../extras/forms.js';
import formStyles from '../extras/forms.styles.js';
import { BACK, DOWNLOAD } from '../extras/icons.js';
import { notice } from '../extras/notice.js';
import { CLOSE, iconButton } from '../icons.js';
import { menuOf } from '../menu.js';
import type { View } from '../view.js';
import { files } from './files.js';
import { memory } from './memory.js';
import panelStyles from './panels.styles.js';
import { preview } from './preview.js';
import { keyForm, settings } from './settings.js';
import { skills } from './skills.js';
import { pageView, type PageView } from './state.js';
import { threads } from './threads.js';

/** The chat adopts these when this part has loaded. */
export const styles = [formStyles, panelStyles];

const PAGES = { threads, files, skills, memory, settings };

/** The open preview or, with none, the open panel. `close` closes a floating chat. */
export function panel(base: View, close?: () => void) {
  const { visit } = base;
  const { file, panel: name = 'files' } = visit;
  const view = pageView(base, file ?? name, name);
  const { strings, page } = view;
  const tabs = menuOf(base);
  const hasTabs = !file && name !== 'threads' && tabs.length > 1;
  const title = file ? nameOf(file) : hasTabs ? strings.menu : strings[name];
  const back = () => visit.set(file ? { file: undefined } : { panel: undefined });
  const download = (path: string) => page.act(async () => save(await visit.files.read(path), nameOf(path)));
  // prettier-ignore
  return html`<div class="sheet" part="sheet" role="group" aria-label=${title} tabindex="-1">
    <div class="header">
      <span class="back">${iconButton(BACK, strings.back, back)}</span>
      <h2><bdi>${title}</bdi></h2>
      ${file && iconButton(DOWNLOAD, strings.download, () => download(file))}
      ${close && iconButton(CLOSE, strings.close, close)}
    </div>
    <div class="tabs" ?hidden=${!hasTabs}>
      ${tabs.map((tab) => html`<button aria-current=${tab === name} @click=${() => visit.set({ panel: tab })}>${strings[tab]}</button>`)}
    </div>
    ${keyed(page, html`<div class="page" tabindex="0">${file ? preview(file, base, view) : PAGES[name](view)}</div>`)}
    <div class="footer">${fault(view)}<div role="status">${notice(view)}</div></div>
  </div>`;
}

/** Asks for the visitor's key, above the message field. */
export function keyCard(base: View) {
  const view = pageView(base, 'key');
  return html`<div class="card key">${keyForm(view)}${fault(view)}</div>`;
}

function fault({ page }: PageView) {
  return page.fault ? html`<p class="card error" role="alert">${page.fault}</p>` : nothing;
}
