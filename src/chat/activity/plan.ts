import { html, nothing } from 'lit';
import type { Conversation } from '../conversation.js';
import { wordsOf } from '../extras/words.js';
import { CHEVRON, icon, SKILL } from '../icons.js';
import type { View } from '../view.js';
import { mark } from './describe.js';

/** On a screen of this many pixels or fewer, an open plan would leave no room for the conversation. */
const LOW_SCREEN = 480;

/** The active skill and the agent's plan. The plan is open while it is being worked on and nothing else needs the room. */
export function plan({ todos, status, skill, approvals, log }: Conversation, view: View) {
  const strings = wordsOf(view);
  const running = status === 'running';
  const done = todos.filter((todo) => todo.status === 'completed').length;
  const badge =
    skill && running
      ? html`<span class="skill" part="skill"
          >${icon(SKILL)}<span class="cut">${strings.activeSkill(skill)}</span></span
        >`
      : nothing;
  // A finished plan goes when the talk moves on.
  const isCurrent = done < todos.length || log.latestCalls().some(({ tool }) => tool === 'write_todos');
  if (!todos.length || !isCurrent) return badge === nothing ? nothing : html`<div class="tray">${badge}</div>`;
  const hasRoom = !approvals.length && innerHeight > LOW_SCREEN;
  return html`<details class="tray" part="plan" ?open=${done < todos.length && hasRoom}>
    <summary>
      <strong>${strings.plan}</strong> ${strings.progress(done, todos.length)}${icon(CHEVRON, 'chevron')}${badge}
    </summary>
    <ul tabindex="0" class=${running ? '' : 'paused'}>
      ${todos.map(({ status, content }) => html`<li class=${status}>${mark(status, strings)}<bdi>${content}</bdi></li>`)}
    </ul>
  </details>`;
}
