import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Approval, Decision, ToolInput } from '../../index.js';
import { messageOf } from '../../protocol/errors.js';
import type { Conversation } from '../conversation.js';
import { enterSubmits, escapeCancels, onSubmit, submitButton } from '../extras/forms.js';
import { SHIELD } from '../extras/icons.js';
import { wordsOf } from '../extras/words.js';
import { icon, textButton } from '../icons.js';
import type { ChatStrings } from '../strings.js';
import type { View } from '../view.js';
import { entry, fieldsOf, inputOf, toolLabel } from './describe.js';

interface CardState {
  form?: 'edit' | 'reply';
  fault?: string;
  deciding?: boolean;
}

/** One approval as its templates need it. */
interface Card {
  approval: Approval;
  strings: ChatStrings;
  /** Takes a function, so that a fault in what the visitor typed is shown like one that the agent finds. */
  decide: (decision: () => Decision) => Promise<void>;
  show: (form?: CardState['form']) => void;
}

const states = new WeakMap<Approval, CardState>();

/** A double click must not answer the card that moves up into this one's place. */
const swallowRepeat = {
  capture: true,
  handleEvent(event: MouseEvent) {
    if (event.detail < 2 || !(event.target as Element).closest('button')) return;
    event.stopPropagation();
    event.preventDefault();
  },
};

/** A card for each call that waits for the visitor. */
export function approvals(conversation: Conversation, view: View) {
  const strings = wordsOf(view);
  return repeat(
    conversation.approvals,
    ({ callId }) => callId,
    (approval) => {
      const state = states.get(approval) ?? {};
      const set = (change: CardState) => {
        states.set(approval, Object.assign(state, change));
        view.visit.redraw();
      };
      async function decide(decision: () => Decision) {
        if (state.deciding) return;
        set({ deciding: true });
        try {
          await conversation.decide(approval.callId, decision());
        } catch (error) {
          set({ deciding: false, fault: messageOf(error) });
        }
      }
      const card: Card = { approval, strings, decide, show: (form) => set({ form, fault: undefined }) };
      const isQuestion = approval.tool === 'ask_user';
      // prettier-ignore
      return html`<div class="card ask" part="approval" role="group" aria-label=${isQuestion ? strings.question : strings.approval} @click=${swallowRepeat}>
        ${isQuestion ? question(card) : request(card, state, view)}
        ${state.fault && html`<p class="fault" role="alert">${state.fault}</p>`}
      </div>`;
    },
  );
}

function request(card: Card, { form }: CardState, view: View) {
  const { approval, strings, decide, show } = card;
  const { tool, scope, midway } = approval;
  const label = toolLabel(tool, strings);
  const title = midway ? strings.asksMidway : (wording(approval, strings) ?? strings.asksToUse(label));
  const head = html`<div role="alert">
    <p class="title">${icon(SHIELD)}<strong>${title}</strong></p>
    <p class="reason" dir="auto">${strings.reason(approval.reason)}</p>
  </div>`;
  if (form === 'edit') return html`${head}${editForm(card)}`;
  const hasInput = fieldsOf(approval).length > 0;
  const always = !scope
    ? strings.alwaysTool(label)
    : scope.origin
      ? strings.alwaysOrigin(scope.origin)
      : strings.alwaysAlike;
  const buttons = () =>
    html`<div class="actions">
        ${textButton(strings.approve, () => decide(() => ({ type: 'approve' })), 'primary')}
        ${textButton(strings.approveAlways, () => decide(() => ({ type: 'approve', always: true })))}
        ${textButton(strings.reject, () => decide(() => ({ type: 'reject' })))}
      </div>
      <small>${always}</small>
      <div class="actions others" ?hidden=${midway}>
        ${hasInput ? textButton(strings.editInput, () => show('edit'), 'quiet') : nothing}
        ${textButton(strings.respond, () => show('reply'), 'quiet')}
      </div>`;
  return html`${head}
    <div class="inside" tabindex="0" ?hidden=${!hasInput}>
      ${guard([approval, view], () => inputOf(approval, view))}
    </div>
    ${form ? replyForm(card) : buttons()}`;
}

/** What the table of words asks for this call. A function that throws leaves the usual question. */
function wording({ tool, input }: Approval, { asks }: ChatStrings): string | undefined {
  const words = entry(asks, tool);
  try {
    return typeof words === 'function' ? words(input) : words;
  } catch (error) {
    console.error(error);
    return undefined;
  }
}

function editForm({ approval, strings, decide, show }: Card) {
  const entries = fieldsOf(approval);
  const textOf = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));
  function read(name: string, old: unknown, text: string): unknown {
    // A text area turns every line ending into one kind, so a field that was left alone keeps its value.
    if (text === textOf(old).replace(/\r\n?/g, '\n')) return old;
    try {
      return typeof old === 'string' ? text : JSON.parse(text);
    } catch {
      throw new Error(strings.notJson(name));
    }
  }
  const edited = (field: (name: string) => string): ToolInput => ({
    ...approval.input,
    ...Object.fromEntries(entries.map(([name, old], at) => [name, read(name, old, field(`field-${at}`))])),
  });
  // prettier-ignore
  return html`<form @keydown=${escapeCancels(show)} @submit=${onSubmit((field) => decide(() => ({ type: 'edit', input: edited(field) })))}>
    ${entries.map(([name, value], at) =>
      html`<label><small>${name}</small><textarea class="entry" name="field-${at}" rows="1" dir="auto" spellcheck="false" ?data-focus=${!at} .value=${textOf(value)}></textarea></label>`)}
    <div class="actions">${submitButton(strings.approveEdited)}${textButton(strings.cancel, () => show(), 'quiet')}</div>
  </form>`;
}

function replyForm({ strings, decide, show }: Card) {
  // prettier-ignore
  return html`<form @keydown=${escapeCancels(show)} @submit=${onSubmit((field) => decide(() => ({ type: field('deny') ? 'reject' : 'respond', message: field('text') })))}>
    <textarea class="entry" name="text" rows="1" dir="auto" required data-focus aria-label=${strings.yourReply} placeholder=${strings.yourReply} @keydown=${enterSubmits}></textarea>
    <div class="actions">
      ${submitButton(strings.sendReply)}
      <button class="text" part="button" name="deny" value="yes">${strings.rejectWithReply}</button>
      ${textButton(strings.cancel, () => show(), 'quiet')}
    </div>
  </form>`;
}

function question({ approval: { input }, strings, decide }: Card) {
  const options = Array.isArray(input.options) ? input.options.map(String) : [];
  const answer = (message: string) => decide(() => ({ type: 'respond', message }));
  // prettier-ignore
  return html`<p class="verbatim" role="alert" dir="auto"><strong>${input.question}</strong></p>
    <div class="options" ?hidden=${!options.length}>${options.map((option) => textButton(option, () => answer(option)))}</div>
    <form @submit=${onSubmit((field) => answer(field('text')))}>
      <textarea class="entry" name="text" rows="1" dir="auto" required aria-label=${strings.yourAnswer} placeholder=${strings.yourAnswer} @keydown=${enterSubmits}></textarea>
      <div class="actions">${submitButton(strings.answer)}${textButton(strings.skip, () => decide(() => ({ type: 'approve' })), 'quiet')}</div>
    </form>`;
}
