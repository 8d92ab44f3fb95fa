import { css, html } from 'lit';
import { isComposing } from '../composer.js';
import type { View } from '../view.js';
import { wordsOf } from './words.js';

const MOST = 6;

/** The skills that the text after `/` may name: a list to show, and a handler that says whether it used a key. */
export function commands(view: View) {
  const { composer, skills, redraw } = view.visit;
  const typed = composer.text.slice(1).toLowerCase();
  const found = skills
    .map((skill) => ({ skill, at: skill.name.toLowerCase().indexOf(typed) }))
    .filter(({ skill, at }) => at >= 0 && skill.enabled && skill.userInvocable)
    .sort((a, b) => a.at - b.at || a.skill.name.length - b.skill.name.length)
    .slice(0, MOST)
    .map(({ skill }) => skill);
  const chosen = found[composer.choice];
  if (!chosen) return undefined;
  const complete = (name: string) => composer.type(`/${name} `);

  const takes = (event: KeyboardEvent): boolean => {
    const { key } = event;
    if (isComposing(event) || event.shiftKey) return false;
    if (key === 'ArrowDown') composer.choice = (composer.choice + 1) % found.length;
    else if (key === 'ArrowUp') composer.choice = (composer.choice || found.length) - 1;
    else if (key === 'Escape') composer.choice = -1;
    else if (key === 'Tab' || (key === 'Enter' && chosen.name !== typed)) complete(chosen.name);
    else return false;
    event.preventDefault();
    redraw();
    return true;
  };
  const keepFocus = (event: Event) => event.preventDefault();
  // prettier-ignore
  const list = html`<div id="commands" part="commands" role="listbox" aria-label=${wordsOf(view).skills} @mousedown=${keepFocus}>
    ${found.map(({ name, argumentHint, description }, at) =>
      html`<div id="command-${at}" role="option" aria-selected=${at === composer.choice} @click=${() => complete(name)}>
        <div><strong>/${name}</strong> <small>${argumentHint}</small></div>
        <div><small>${description}</small></div>
      </div>`)}
  </div>`;
  return { list, takes };
}

/** For the list of commands above the composer. The chat adopts them when this part has loaded. */
export const styles = [
  css`
    #commands {
      position: absolute;
      inset: auto 0 calc(100% + 6px);
      padding: 4px;
      border: var(--_line);
      border-radius: var(--_radius);
      background: var(--_background);
      box-shadow: 0 6px 24px #0002;
      font-size: 0.93em;
    }
    [role='option'] {
      padding: 5px 10px;
      border-radius: 10px;
      cursor: pointer;
    }
    [role='option'] > div {
      overflow: hidden;
      line-height: 1.35;
      text-overflow: ellipsis;
      white-space: nowrap;
    }
    [role='option']:is(:hover, [aria-selected='true']) {
      background: var(--_surface);
    }
  `,
];
