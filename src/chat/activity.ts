import { html, nothing } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { Approval, Decision } from '../protocol/thread.js';
import type { Conversation } from './conversation.js';
import { icon, textButton } from './icons.js';
import type { ChatStrings } from './strings.js';
import { fields, toolLabel } from './transcript.js';

/** What follows the last message: the calls that wait, a failure, or how the run stands. */
export function activity(conversation: Conversation, strings: ChatStrings) {
  const { approvals, error } = conversation;
  const resume = () => conversation.resume();
  return html`${repeat(
      approvals,
      (approval) => approval.callId,
      (approval) => approvalCard(approval, strings, (decision) => conversation.decide(approval.callId, decision)),
    )}
    ${
      error &&
      html`<div class="card error" part="error" role="alert">
        <p>${error.message}</p>
        ${conversation.status === 'failed' ? textButton(strings.retry, resume) : nothing}
      </div>`
    }
    <div class="status" part="status" role="status">${statusLine(conversation, strings, resume)}</div>`;
}

function statusLine(conversation: Conversation, strings: ChatStrings, resume: () => unknown) {
  const { status, busy, detail, retrying, approvals, draft } = conversation;
  if (!busy && (status === 'stopped' || status === 'limit' || status === 'refused')) {
    return html`<span>${strings[status]} ${detail}</span
      >${status === 'refused' ? '' : textButton(strings.resume, resume)}`;
  }
  if (!busy || approvals.length || draft?.parts.at(-1)?.type === 'text') return nothing;
  return html`${icon('in_progress')}${retrying ? strings.retrying(retrying.message) : strings.working}`;
}

function approvalCard({ tool, input, reason }: Approval, strings: ChatStrings, decide: (decision: Decision) => void) {
  // A double click must not answer the card that moves up into this one's place.
  const swallowRepeat = {
    capture: true,
    handleEvent: (event: MouseEvent) => event.detail > 1 && event.stopPropagation(),
  };
  return html`<div class="card" part="approval" role="group" aria-label=${strings.approval}>
    <p role="alert"><strong>${strings.approval}: ${toolLabel(tool, strings)}</strong><br />${reason}</p>
    <div class="inside" tabindex="0" ?hidden=${!Object.keys(input).length}>${fields(input)}</div>
    <div class="actions" @click=${swallowRepeat}>
      ${textButton(strings.approve, () => decide({ type: 'approve' }), true)}
      ${textButton(strings.approveAlways, () => decide({ type: 'approve', always: true }))}
      ${textButton(strings.reject, () => decide({ type: 'reject' }))}
    </div>
  </div>`;
}

/** The agent's plan. It folds away once every step is done. */
export function plan({ todos, status }: Conversation, strings: ChatStrings) {
  if (!todos.length) return nothing;
  const done = todos.filter((todo) => todo.status === 'completed').length;
  return html`<details class="tray" part="plan" ?open=${done < todos.length}>
    <summary><strong>${strings.plan}</strong> ${strings.progress(done, todos.length)}${icon('chevron')}</summary>
    <ul tabindex="0" class=${status === 'running' ? '' : 'paused'}>
      ${todos.map((todo) => html`<li class=${todo.status}>${icon(todo.status, strings[todo.status])}${todo.content}</li>`)}
    </ul>
  </details>`;
}
