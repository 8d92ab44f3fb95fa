import { html, nothing } from 'lit';
import { DOTS, iconButton, LIST, CLOSE, COMPOSE, textButton } from './icons.js';
import { transcript } from './transcript.js';
import type { View } from './view.js';

/** What the element adds to the inside of its panel. */
export interface Layout {
  heading: string;
  greeting: string;
  suggestions?: string[];
  newChat: () => void;
  /** Closes a floating panel. */
  close?: () => void;
  scrolled: () => void;
}

/** The header, the conversation and the message field, with any panel or preview over them. */
export function layout(view: View, { heading, greeting, suggestions, newChat, close, scrolled }: Layout) {
  const { strings, has, lazy, visit } = view;
  const { conversation, panel, file, notice } = visit;
  const isEmpty = conversation?.status === 'new' && !conversation.busy;
  const asksKey = visit.needsKey && has('key');
  const over = panel || file ? lazy.get('panels')?.panel(view, close) : undefined;
  const menu =
    (['files', 'skills', 'memory'] as const).find(has) ?? (has('data') || has('key') ? 'settings' : undefined);
  const hasPlan = conversation?.todos.length || conversation?.skill;
  const noticeTray = notice && lazy.get('activity')?.notice(view);
  // prettier-ignore
  return html`<div class="main" ?inert=${!!over}>
      <div class="header" part="header">
        ${has('threads') ? iconButton(LIST, strings.threads, () => visit.set({ panel: 'threads' })) : nothing}
        <h2><slot name="heading">${heading}</slot></h2>
        ${has('new-chat') ? iconButton(COMPOSE, strings.newChat, newChat) : nothing}
        ${menu && iconButton(DOTS, strings.menu, () => visit.set({ panel: menu }))}
        ${close && iconButton(CLOSE, strings.close, close)}
      </div>
      <div class="scroller" part="transcript" tabindex="0" @scroll=${scrolled}>
        <div class="empty" part="empty" ?hidden=${!isEmpty}>
          <slot name="greeting"><p>${greeting}</p></slot>
          ${isEmpty && !asksKey ? suggestions?.map((text) => textButton(text, () => visit.send(text))) : nothing}
        </div>
        <div class="content">
          ${conversation?.hasEarlier ? textButton(strings.earlier, () => conversation.loadEarlier(), 'earlier') : nothing}
          ${conversation && transcript(conversation, view)}
        </div>
      </div>
      <div class="footer" part="footer">
        <div role="status">${over ? nothing : noticeTray}</div>
        ${hasPlan ? lazy.get('activity')?.plan(conversation, view) : nothing}
        ${asksKey && !over ? lazy.get('panels')?.keyCard(view) : nothing}
        ${visit.composer.render(view)}
        <slot name="footer"></slot>
      </div>
    </div>
    ${over}`;
}
