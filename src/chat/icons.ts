import { html } from 'lit';
import type { CoreStrings } from './strings.js';

// Each constant is path data for `icon`. Those that only lazy parts draw are in `extras/icons.ts`.

/** Closes, dismisses or removes. */
export const CLOSE = 'M6 6l12 12M18 6 6 18';
/** Starts a new chat. */
export const COMPOSE = 'M11 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-5M18 3l3 3-8 8-4 1 1-4z';
/** Opens the list of threads. */
export const LIST = 'M4 7h16M4 12h16M4 17h10';
/** Opens the menu. */
export const DOTS = 'M5 11a1 1 0 1 0 .1 0M12 11a1 1 0 1 0 .1 0M19 11a1 1 0 1 0 .1 0';
/** An arrow that points up: it sends, and is also on the button that jumps to the latest message. */
export const SEND = 'M12 19V5M6 11l6-6 6 6';
/** Stops the run. Draw it `solid`. */
export const STOP = 'M8 8h8v8H8z';
/** Marks a summary that unfolds. */
export const CHEVRON = 'm9 6 6 6-6 6';
/** Attaches files. */
export const CLIP = 'm20 11-8 8a5 5 0 0 1-7-7l8-8a3.4 3.4 0 0 1 5 5l-8 8a1.5 1.5 0 0 1-2-2l7-7';
/** Marks a skill, and the ways to add one. */
export const SKILL = 'm12 3 2.5 6.5L21 12l-6.5 2.5L12 21l-2.5-6.5L3 12l6.5-2.5z';
/** Marks work under way. Draw it as `in_progress`. */
export const SPINNER = 'M12 5a7 7 0 1 0 7 7';
/** Marks what is done. */
export const CHECK = 'm5 13 4 4L19 7';
/** Edits a message or a title. */
export const PENCIL = 'm16 4 4 4L9 19l-5 1 1-5z';
/** Marks the model's thinking. */
export const BULB = 'M10 21h4M9 17v-2a6 6 0 1 1 6 0v2z';
/** Asks for another reply. */
export const AGAIN = 'M20 4v5h-5M20 9a8.5 8.5 0 1 0 0 6';
const COPY = 'M9 9h11v11H9zM5 15H4V4h11v1';

/** An icon, hidden from screen readers unless it has a label. */
export function icon(path: string, kind = '', label = '') {
  return html`<svg class="icon ${kind}" viewBox="0 0 24 24" role="img" aria-label=${label} aria-hidden=${!label}>
    <path d=${path} />
  </svg>`;
}

/** A round button that shows an icon and is named by `label`. */
export function iconButton(path: string, label: string, click: (event: MouseEvent) => unknown) {
  return html`<button type="button" class="round" part="button" title=${label} aria-label=${label} @click=${click}>
    ${icon(path)}
  </button>`;
}

/** A button that shows its label. */
export function textButton(label: string, click: (event: MouseEvent) => unknown, kind = '') {
  return html`<button type="button" class="text ${kind}" part="button" @click=${click}>${label}</button>`;
}

/** A button that copies text, and says so for a moment. Plain http has no clipboard, and so no button. */
export function copyButton(text: () => string, strings: CoreStrings) {
  async function copy(event: Event) {
    const button = event.currentTarget as HTMLElement;
    const show = (path: string, label: string) => {
      button.querySelector('path')!.setAttribute('d', path);
      button.ariaLabel = button.title = label;
    };
    await navigator.clipboard.writeText(text());
    show(CHECK, strings.copied);
    setTimeout(show, 1500, COPY, strings.copy);
  }
  return navigator.clipboard && iconButton(COPY, strings.copy, (event) => copy(event).catch(console.warn));
}

/** The button that `button` draws, which opens the browser's picker of files or of a folder. */
export function picker(
  button: (open: (event: Event) => void) => unknown,
  picked: (files: File[]) => unknown,
  folder = false,
) {
  const open = (event: Event) => ((event.currentTarget as Element).nextElementSibling as HTMLElement).click();
  function change(event: Event) {
    const input = event.target as HTMLInputElement;
    if (input.files?.length) picked([...input.files]);
    input.value = '';
  }
  return html`${button(open)}<input type="file" hidden multiple ?webkitdirectory=${folder} @change=${change} />`;
}
