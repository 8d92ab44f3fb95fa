import { css } from 'lit';

/** For the focus ring, buttons and icons that all parts of the chat share. */
export default css`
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
    width: 34px;
    height: 34px;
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
  .chevron:dir(rtl) {
    rotate: 180deg;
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
  }
  small {
    color: var(--_muted);
    font-size: 0.8em;
  }
  .card {
    margin: 10px 0;
    padding: 14px;
    border: var(--_line);
    border-radius: var(--_radius);
    font-size: 0.95em;
  }
  .card p {
    margin: 0;
  }
  .error {
    display: grid;
    gap: 10px;
    justify-items: start;
    border-color: color-mix(in srgb, var(--_danger) 40%, transparent);
    background: color-mix(in srgb, var(--_danger) 7%, var(--_background));
  }
  .error span {
    display: block;
    font-size: 0.9em;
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
    stroke-width: 1.8;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .icon:is(.completed, .in_progress) {
    color: var(--_link);
  }
  .icon.solid {
    fill: currentColor;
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
