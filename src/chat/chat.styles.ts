import { css } from 'lit';

/** The element's own box and layouts, and the theme variables that the other sheets read. */
export default css`
  :host {
    display: block;
    height: 600px;
  }
  :host([mode='floating']) {
    display: contents;
  }
  :host([hidden]),
  [hidden] {
    display: none !important;
  }
  * {
    box-sizing: border-box;
    scrollbar-width: thin;
  }
  /* The page's rules can reach the host but not this, so inherited styles end here. */
  .panel {
    all: initial;
    --_accent: var(--deeptab-accent, #0f766e);
    --_link: var(--deeptab-link, light-dark(var(--_accent), color-mix(in srgb, var(--_accent) 50%, #fff)));
    --_background: var(--deeptab-background, light-dark(#fff, #191b1d));
    --_surface: var(--deeptab-surface, light-dark(#f3f4f3, #26292c));
    --_text: var(--deeptab-text, light-dark(#1b1f1e, #eceeed));
    --_muted: var(--deeptab-muted, light-dark(#606866, #a2aaa8));
    --_border: var(--deeptab-border, light-dark(#e0e3e2, #363a3d));
    --_danger: var(--deeptab-danger, light-dark(#b42318, #ff9186));
    --_radius: var(--deeptab-radius, 14px);
    --_mono: var(--deeptab-mono-font, ui-monospace, Menlo, Consolas, monospace);
    --_line: 1px solid var(--_border);
    position: relative;
    /* The one empty cell is the size that the chat asks for. Its content lies over that, and so never stretches the page. */
    display: grid;
    grid-template: minmax(0, 600px) / minmax(0, 752px);
    box-sizing: border-box;
    height: 100%;
    overflow: clip;
    border: var(--_line);
    border-radius: var(--_radius);
    background: var(--_background);
    color: var(--_text);
    color-scheme: light dark;
    font: var(--deeptab-font-size, 15px) / 1.5 var(--deeptab-font, system-ui, sans-serif);
    overflow-wrap: anywhere;
    visibility: inherit;
  }
  :host([theme='light']) .panel {
    color-scheme: light;
  }
  :host([theme='dark']) .panel {
    color-scheme: dark;
  }
  :host([mode='floating']) .panel {
    position: fixed;
    z-index: var(--deeptab-z-index, 2147483000);
    inset-block-end: 20px;
    inset-inline-end: 20px;
    width: min(410px, 100vw - 40px);
    height: min(680px, 100dvh - 40px);
    box-shadow: 0 12px 48px #0003;
  }
  .edge {
    position: absolute;
    display: none;
  }
  @media (max-width: 480px), (max-height: 480px) {
    :host([mode='floating']) .edge {
      display: block;
    }
    :host([mode='floating']) .panel {
      inset: 0;
      width: auto;
      height: 100dvh;
      border: 0;
      border-radius: 0;
    }
  }
  .main,
  .panel > .header {
    position: absolute;
    inset: 0;
  }
  .main {
    display: flex;
    flex-direction: column;
  }
  [inert] {
    opacity: 0;
  }
  .header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 2px;
    height: 52px;
    padding: 0 10px;
    border-bottom: var(--_line);
  }
  h2 {
    flex: 1;
    margin: 0 6px;
    overflow: hidden;
    font-size: 1em;
    font-weight: 600;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .scroller,
  .footer {
    padding: 16px max(16px, 50% - 360px);
  }
  .scroller {
    display: flex;
    flex: 1;
    flex-direction: column;
    padding-bottom: 4px;
    overflow: hidden auto;
    overflow-anchor: none;
    overscroll-behavior: contain;
  }
  .footer {
    position: relative;
    padding-block: 0 14px;
  }
  .latest > button {
    position: absolute;
    inset: -44px 0 auto;
    margin: auto;
    border: var(--_line);
    background: var(--_background);
    rotate: 180deg;
  }
  .empty,
  .drop,
  .drop p {
    display: flex;
    flex: 1;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    gap: 8px;
    text-align: center;
  }
  .empty p {
    margin: 0 0 12px;
    font-size: 1.45em;
    font-weight: 600;
    letter-spacing: -0.015em;
  }
  .drop {
    position: absolute;
    inset: 8px;
    gap: 32px;
    border: 2px dashed var(--_link);
    border-radius: var(--_radius);
    background: var(--_background);
    box-shadow: 0 0 0 20px var(--_background);
    pointer-events: none;
  }
  .drop p {
    flex: none;
    margin: 0 24px;
    font-weight: 600;
  }
  .drop .icon {
    color: var(--_link);
    font-size: 2em;
  }
  .earlier {
    display: block;
    margin: 0 auto 12px;
  }
  .announcer {
    position: absolute;
    top: 0;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
    user-select: none;
    white-space: nowrap;
  }
`;
