import { html, nothing } from 'lit';
import type { Diagnostic } from '../../index.js';
import { CHECK, CHEVRON, CLOSE, icon, iconButton } from '../icons.js';
import type { ChatStrings } from '../strings.js';
import type { View } from '../view.js';
import type { Visit } from '../visit.js';
import { ALERT } from './icons.js';
import { wordsOf } from './words.js';

/** The most problems, and the most names, that are listed. Thousands would freeze the page. */
const ROWS = 200;

/** How an install stands or went, or what is wrong with the site's skills. */
export function notice(view: View) {
  const { visit } = view;
  const strings = wordsOf(view);
  if (!visit.notice) return nothing;
  return html`<div class="tray notice" part="notice">
    ${content(visit.notice, strings)}${iconButton(CLOSE, strings.dismiss, () => visit.set({ notice: undefined }))}
  </div>`;
}

function content(shown: NonNullable<Visit['notice']>, strings: ChatStrings) {
  if (typeof shown === 'string') return shown;
  if ('done' in shown) return strings.installing(shown.done, shown.total);
  const { diagnostics } = shown;
  const added = 'added' in shown ? shown.added : undefined;
  return html`<details ?open=${diagnostics.some(({ severity }) => severity === 'error')}>
    <summary>
      <strong>${added ? strings.installed(added.length) : strings.skillsFailed}</strong>
      ${added && diagnostics.length ? strings.problems(diagnostics.length) : ''}${icon(CHEVRON, 'chevron')}
    </summary>
    <ul tabindex="0">
      ${problems(diagnostics)}${rows(added ?? [], ({ name }) => html`<li>${icon(CHECK, 'completed')}${name}</li>`)}
    </ul>
  </details>`;
}

/** Diagnostics as list items, errors first. */
export function problems(diagnostics: Diagnostic[]) {
  return rows(
    diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity)),
    ({ severity, path, line, message }) =>
      html`<li>
        ${icon(ALERT, severity === 'error' ? 'failed' : '')}${path && `${path}${line ? `:${line}` : ''}: `}${message}
      </li>`,
  );
}

function rows<Item>(items: Item[], row: (item: Item) => unknown) {
  return [...items.slice(0, ROWS).map(row), items.length > ROWS ? html`<li>+${items.length - ROWS}</li>` : nothing];
}
