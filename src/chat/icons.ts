import { html } from 'lit';
import { LAUNCHER_ICON } from './launcher.js';

const PATHS = {
  chat: LAUNCHER_ICON,
  close: 'M6 6l12 12M18 6 6 18',
  plus: 'M12 5v14M5 12h14',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M7 7h10v10H7z',
  chevron: 'm9 6 6 6-6 6',
  clip: 'm20 11-8 8a5 5 0 0 1-7-7l8-8a3.4 3.4 0 0 1 5 5l-8 8a1.5 1.5 0 0 1-2-2l7-7',
  folder: 'M3 5h6l2 3h10v11H3zM12 11v5M9.5 13.5h5',
  pending: 'M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14',
  in_progress: 'M12 5a7 7 0 1 0 7 7',
  completed: 'm5 13 4 4L19 7',
  failed: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 8v5M12 16v.1',
};

type IconName = keyof typeof PATHS;

/** An icon, hidden from screen readers unless it has a label. */
export function icon(name: IconName, label = '') {
  return html`<svg class="icon ${name}" viewBox="0 0 24 24" role="img" aria-label=${label} aria-hidden=${!label}>
    <path d=${PATHS[name]} />
  </svg>`;
}

export function iconButton(name: IconName, label: string, click: (event: Event) => unknown) {
  return html`<button type="button" class="round" part="button" title=${label} aria-label=${label} @click=${click}>
    ${icon(name)}
  </button>`;
}

export function textButton(label: string, click: () => unknown, primary = false) {
  return html`<button type="button" class="text ${primary ? 'primary' : ''}" part="button" @click=${click}>
    ${label}
  </button>`;
}
