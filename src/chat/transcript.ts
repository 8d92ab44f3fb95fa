import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Conversation } from './conversation.js';
import { growing } from './growing.js';
import { AGAIN, BULB, CHEVRON, copyButton, icon, iconButton, PENCIL, SPINNER, textButton } from './icons.js';
import type { Row } from './log.js';
import { markdown } from './markdown.js';
import type { View } from './view.js';

/** The messages, and after them what waits for the visitor, how the run stands, and what waits for the agent. */
export function transcript(conversation: Conversation, view: View) {
  const { strings, lazy, visit } = view;
  const { log, outbox, status, busy, approvals, error } = conversation;
  const running = status === 'running';
  const [rows, queued] = running ? [log.rows, outbox] : [[...log.rows, ...outbox], []];
  const last = rows.at(-1);
  const isIdle = !busy && view.has('edit');
  const row = (row: Row) => {
    const isEdited = row === visit.editing;
    const canChange = isIdle && (row.role === 'user' || row === last);
    return guard([row.version, running, canChange, isEdited, view], () =>
      isEdited ? lazy.get('revise')?.editor(row, view) : message(row, view, running, actions(row, canChange, view)),
    );
  };
  const failure = (text: string, retry?: () => unknown) =>
    html`<div class="card error" part="error">
      <p role="alert"><strong>${strings.error}</strong><span dir="auto">${text}</span></p>
      ${retry && textButton(strings.retry, retry)}
    </div>`;
  // The log is silent, or a screen reader would read each delta. The finished reply is announced apart from it.
  return html`<div
      role="log"
      aria-live="off"
      aria-label=${strings.conversation}
      aria-busy=${busy || status === 'loading' || lazy.pending > 0}
    >
      ${repeat(rows, (row) => row, row)}
    </div>
    ${approvals.length ? lazy.get('activity')?.approvals(conversation, view) : nothing}
    ${error && failure(strings.failure(error), status === 'failed' ? () => conversation.resume() : undefined)}
    ${lazy.failed.size ? failure(strings.loadFailed, () => lazy.retry()) : nothing}
    <div class="status" part="status" role="status">${statusLine(conversation, view)}</div>
    ${queued.map((row) => html`<div class="queued" part="waiting">${message(row, view, false, html`<small>${strings.waiting}</small>`)}</div>`)}`;
}

/** One message of an agent or a subagent. `running` says whether its unanswered calls are at work. */
export function message(row: Row, view: View, running: boolean, after?: unknown): unknown {
  const { strings, lazy } = view;
  return html`<div class="message ${row.role}" part="message ${row.role}">
    ${row.parts.map((part) => {
      if (part.type === 'tool') return lazy.get('activity')?.toolCall(part, row, running, view);
      if (part.type === 'file') return lazy.get('activity')?.fileCard(part.path, view);
      if (!part.text.trim()) return nothing;
      if (part.type === 'thinking') {
        return html`<details class="step" part="thinking">
          <summary>${icon(BULB)}${strings.thinking}${icon(CHEVRON, 'chevron')}</summary>
          <div class="inside verbatim" tabindex="0" dir="auto">${growing(part.text)}</div>
        </details>`;
      }
      return row.role === 'user'
        ? html`<div class="bubble verbatim" part="bubble" dir="auto">${part.text}</div>`
        : html`<div class="markdown">${markdown(part.text, view)}</div>`;
    })}${after}${row.compacted && html`<small class="note" part="note">${strings.compacted}</small>`}
  </div>`;
}

/** The text of a message, without its thinking and its calls. */
export const textOf = ({ parts }: Row) => parts.map((part) => (part.type === 'text' ? part.text : '')).join('');

const hasCalls = ({ parts }: Row) => parts.some(({ type }) => type === 'tool');

const regenerate = async (view: View) => (await view.lazy.load('revise'))?.regenerate(view);

function actions(row: Row, canChange: boolean, view: View) {
  const { strings, lazy, visit } = view;
  if (row.role === 'user' ? !textOf(row) : !row.id || hasCalls(row)) return nothing;
  const change =
    row.role === 'user'
      ? iconButton(PENCIL, strings.edit, async () => (await lazy.load('revise')) && visit.set({ editing: row }))
      : iconButton(AGAIN, strings.regenerate, () => regenerate(view));
  return html`<div class="tools" part="actions">
    ${copyButton(() => textOf(row), strings)}${canChange ? change : nothing}
  </div>`;
}

function statusLine(conversation: Conversation, view: View) {
  const { strings } = view;
  const { status, busy, detail, delay, approvals, log } = conversation;
  if (busy) {
    if (approvals.length || log.draft?.parts.at(-1)?.type === 'text') return nothing;
    const why = delay?.type === 'retry' ? strings.retrying(strings.failure(delay.error)) : delay && strings.compacting;
    return html`${icon(SPINNER, 'in_progress')}${why ?? strings.working}`;
  }
  if (status === 'stopped' || status === 'limit' || status === 'refused') {
    const resume = status === 'refused' ? nothing : textButton(strings.resume, () => conversation.resume());
    return html`<span>${strings[status]} ${detail}</span>${resume}`;
  }
  const last = log.rows.at(-1);
  if (status !== 'done' || !last || (last.role === 'assistant' && textOf(last).trim())) return nothing;
  return html`<span>${strings.noReply}</span>${textButton(strings.retry, () => regenerate(view))}`;
}
