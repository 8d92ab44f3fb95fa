import { css } from 'lit';

/** For the sheet that holds a panel, and the lists in it. */
export default css`
  .sheet {
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
    outline: 0;
    background: var(--_background);
  }
  .back:dir(rtl) {
    scale: -1 1;
  }
  .tabs {
    display: flex;
    padding: 0 max(8px, 50% - 368px);
    border-bottom: var(--_line);
  }
  .tabs button {
    padding: 10px 12px;
    color: var(--_muted);
    font-size: 0.93em;
  }
  .tabs [aria-current='true'] {
    box-shadow: 0 2px 0 -0.1px var(--_link);
    color: var(--_text);
    font-weight: 600;
  }
  .page {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 12px;
    padding: 16px max(16px, 50% - 360px);
    overflow: hidden auto;
    overscroll-behavior: contain;
  }
  .page > * {
    flex: none;
    margin-block: 0;
  }
  .sheet .footer {
    padding-bottom: 4px;
  }
  h3 {
    font-size: 1em;
  }
  .page > * + h3 {
    margin-top: 16px;
  }
  .page form p,
  .confirm p {
    margin: 0;
  }
  .page > .blank {
    max-width: 30ch;
    margin: auto;
    color: var(--_muted);
    text-align: center;
  }
  .rows {
    margin-inline: -8px;
    padding: 0;
  }
  .rows > li,
  .item {
    display: flex;
    align-items: center;
    min-width: 0;
    border-radius: 10px;
  }
  .rows > li:is(:hover, :has([aria-current='true'])):not(.skill-row) {
    background: var(--_surface);
  }
  .rows > li > :first-child {
    flex: 1;
    min-width: 0;
    padding: 8px;
  }
  .item {
    gap: 10px;
    min-height: 44px;
  }
  .item > .icon {
    color: var(--_link);
    font-size: 1.1em;
  }
  .rows .round {
    font-size: 14px;
  }
  .lines {
    display: grid;
    line-height: 1.4;
    text-align: start;
  }
  .confirm {
    display: grid;
    gap: 10px;
    overflow-wrap: anywhere;
  }
  .crumbs {
    color: var(--_muted);
  }
  .crumbs button {
    padding: 2px 4px;
  }
  .rows > .skill-row {
    align-items: start;
    border-top: var(--_line);
    border-radius: 0;
    overflow-wrap: anywhere;
  }
  .skill-row:first-child {
    border: 0;
  }
  .name {
    display: flex;
    align-items: center;
    gap: 4px;
    min-width: 0;
  }
  .name .icon {
    color: var(--_muted);
    font-size: 0.85em;
  }
  [open] .brief {
    display: none;
  }
  .skill-row p {
    margin: 8px 0;
    font-size: 0.9em;
  }
  [type='checkbox'] {
    accent-color: var(--_accent);
  }
  [role='switch'] {
    flex: none;
    width: 40px;
    height: 24px;
    margin: 10px 8px;
    border-radius: 12px;
    outline-offset: 2px;
    background: radial-gradient(circle closest-side, var(--_background) 72%, #0000 78%) left / 24px no-repeat
      var(--_muted);
    cursor: pointer;
    appearance: none;
  }
  [role='switch']:checked {
    background-color: var(--_link);
    background-position: right;
  }
  [role='switch']:dir(rtl) {
    scale: -1 1;
  }
  [role='switch']:disabled {
    opacity: 0.5;
  }
  @media (forced-colors: active) {
    [role='switch'] {
      appearance: auto;
    }
  }
  .page > .memory {
    flex: 1;
    grid-template-rows: auto minmax(120px, 1fr) auto;
  }
  .memory textarea.entry {
    max-height: none;
    field-sizing: fixed;
  }
  .apart {
    justify-content: space-between;
  }
  .text[aria-pressed='true'] {
    border-color: var(--_muted);
    background: var(--_surface);
  }
  .listing {
    white-space: pre-wrap;
  }
  .page > iframe {
    flex: 1;
    width: 100%;
    border: var(--_line);
    border-radius: 10px;
    background: #fff;
    color-scheme: light;
  }
  .page > canvas {
    max-width: 100%;
    margin: auto;
  }
`;
