import { html, nothing } from 'lit';
import type { Follower } from './follower.js';
import { CLOSE, COMPOSE, DOTS, iconButton, LIST, SEND, textButton } from './icons.js';
import { hasOwnKey, menuOf } from './menu.js';
import type { CoreStrings } from './strings.js';
import { transcript } from './transcript.js';
import type { View } from './view.js';

/** Within this many pixels of the top, earlier messages are loaded. */
const NEAR_TOP = 200;

/** What the element adds to the inside of its panel. */
export interface Layout {
  heading: string;
  greeting: string;
  suggestions: string[];
  follower: Follower;
  newChat: () => void;
  /** Closes a floating panel. */
  close?: () => void;
}

/** The title bar. Until the chat has an agent it has no view, and this is all that shows. */
export function header(strings: CoreStrings, { heading, newChat, close }: Layout, view?: View) {
  const menu = view && menuOf(view)[0];
  return html`<div class="header" part="header">
    ${view?.has('threads') ? iconButton(LIST, strings.threads, () => view.visit.set({ panel: 'threads' })) : nothing}
    <h2><slot name="heading">${heading}</slot></h2>
    ${view?.has('new-chat') ? iconButton(COMPOSE, strings.newChat, newChat) : nothing}
    ${menu && iconButton(DOTS, strings.menu, () => view.visit.set({ panel: menu }))}
    ${close && iconButton(CLOSE, strings.close, close)}
  </div>`;
}

/** The header, the conversation and the message field, with any panel or preview over them. */
export function layout(view: View, frame: Layout) {
  const { greeting, suggestions, follower, close } = frame;
  const { strings, lazy, visit } = view;
  const { conversation, panel, file, notice } = visit;
  const { following } = follower;
  const isEmpty = conversation?.status === 'new' && !conversation.busy;
  const asksKey = hasOwnKey(view) && (visit.key === 'missing' || conversation?.error?.code === 'authentication');
  const over = panel || file ? lazy.get('panels')?.panel(view, close) : undefined;
  const hasPlan = conversation?.todos.length || conversation?.skill;
  function scrolled(event: Event) {
    follower.measure();
    if (follower.following !== following) visit.redraw();
    if ((event.target as Element).scrollTop < NEAR_TOP && !follower.following) void conversation?.loadEarlier();
  }
  // prettier-ignore
  return html`<div class="main" ?inert=${!!over}>
      ${header(strings, frame, view)}
      <div class="scroller" part="transcript" tabindex="0" @scroll=${scrolled}>
        <div class="empty" part="empty" ?hidden=${!isEmpty}>
          <slot name="greeting"><p>${greeting}</p></slot>
          ${isEmpty && !asksKey ? suggestions.map((text) => textButton(text, () => visit.send(text))) : nothing}
        </div>
        <div class="content">
          ${conversation?.hasEarlier ? textButton(strings.earlier, () => conversation.loadEarlier(), 'earlier') : nothing}
          ${conversation && transcript(conversation, view)}
        </div>
      </div>
      <div class="footer" part="footer">
        <div class="latest">${following ? nothing : iconButton(SEND, strings.latest, () => follower.toEnd())}</div>
        <div aria-live="polite">${notice && !over ? lazy.get('activity')?.notice(view) : nothing}</div>
        ${hasPlan ? lazy.get('activity')?.plan(conversation, view) : nothing}
        ${asksKey && !over ? lazy.get('panels')?.keyCard(view) : nothing}
        ${visit.composer.render(view)}
        <slot name="footer"></slot>
      </div>
    </div>
    ${over}`;
}
