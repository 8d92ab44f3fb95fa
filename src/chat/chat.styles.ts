import { css } from 'lit';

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
    display: flex;
    flex-direction: column;
    box-sizing: border-box;
    height: 100%;
    overflow: hidden;
    border: var(--_line);
    border-radius: var(--_radius);
    background: var(--_background);
    color: var(--_text);
    color-scheme: light dark;
    font: var(--deeptab-font-size, 15px) / 1.5 var(--deeptab-font, system-ui, sans-serif);
    overflow-wrap: break-word;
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
    width: 410px;
    height: min(680px, 100dvh - 40px);
    box-shadow: 0 12px 48px #0003;
  }
  @media (max-width: 480px) {
    :host([mode='floating']) .panel {
      inset: 0;
      width: auto;
      height: 100dvh;
      border: 0;
      border-radius: 0;
    }
  }
  .header {
    display: flex;
    align-items: center;
    min-height: 50px;
    padding-inline: 16px 8px;
    border-bottom: var(--_line);
  }
  h2 {
    flex: 1;
    margin: 0;
    font-size: 1em;
    font-weight: 600;
  }
  .scroller,
  .footer {
    padding: 16px max(16px, 50% - 360px);
  }
  .scroller {
    flex: 1;
    overflow: hidden auto;
    overflow-anchor: none;
    overscroll-behavior: contain;
  }
  .footer {
    padding-top: 0;
  }
  .empty,
  .drop {
    display: flex;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    gap: 8px;
    text-align: center;
  }
  .empty {
    min-height: calc(100% - 28px);
  }
  .empty p {
    margin: 0 0 12px;
    font-size: 1.4em;
    font-weight: 600;
  }
  .drop {
    position: absolute;
    inset: 8px;
    border: 2px dashed var(--_link);
    border-radius: var(--_radius);
    background: var(--_background);
    font-weight: 600;
    opacity: 0.96;
    pointer-events: none;
  }
  .earlier {
    margin-bottom: 12px;
    text-align: center;
  }

  :focus-visible {
    outline: 2px solid var(--_link);
    outline-offset: -1px;
  }
  :where(button) {
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    cursor: pointer;
  }
  .round {
    display: grid;
    flex: none;
    place-items: center;
    width: 32px;
    height: 32px;
    border-radius: 50%;
    color: var(--_muted);
    font-size: 16px;
  }
  .text {
    padding: 6px 14px;
    border: var(--_line);
    border-radius: 18px;
    background: var(--_background);
    color: var(--_text);
    font-size: 0.93em;
  }
  :is(.round, .text):hover {
    background: var(--_surface);
  }
  button.primary:is(.round, .text) {
    border-color: transparent;
    outline-offset: 2px;
    background: var(--_accent);
    color: var(--deeptab-on-accent, #fff);
  }
  [aria-disabled='true'] {
    opacity: 0.35;
    cursor: default;
  }
  summary,
  .chip {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  summary {
    min-height: 24px;
    overflow: hidden;
    white-space: nowrap;
    cursor: pointer;
  }
  summary::-webkit-details-marker {
    display: none;
  }
  [open] > summary .chevron {
    rotate: 90deg;
  }
  .chip {
    display: inline-flex;
    min-height: 32px;
    padding: 0 10px;
    border: var(--_line);
    border-radius: 10px;
    font-size: 0.87em;
    overflow-wrap: anywhere;
  }
  .verbatim {
    white-space: pre-wrap;
  }
  :where(.icon) {
    flex: none;
    width: 1.15em;
    height: 1.15em;
    fill: none;
    stroke: currentColor;
    stroke-width: 2;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .icon:is(.completed, .in_progress) {
    color: var(--_link);
  }
  .icon.failed {
    color: var(--_danger);
  }
  @media (prefers-reduced-motion: no-preference) {
    :where(.icon.in_progress) {
      animation: spin 0.9s linear infinite;
    }
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
`;
