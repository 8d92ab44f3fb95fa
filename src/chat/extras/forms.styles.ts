import { css } from 'lit';

/** For fields and forms. Each lazy part that draws one lists this in its `styles`. */
export default css`
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 10px;
    margin: 0;
  }
  .entry {
    display: block;
    width: 100%;
    min-width: 0;
    margin: 0;
    padding: 7px 10px;
    border: 1px solid color-mix(in srgb, var(--_muted) 55%, transparent);
    border-radius: 10px;
    background: var(--_background);
    color: var(--_text);
    font-family: inherit;
    font-size: max(1em, 14px);
    line-height: 1.45;
    resize: none;
  }
  textarea.entry {
    max-height: 240px;
    field-sizing: content;
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px;
  }
  .actions > .entry {
    flex: 1;
  }
  .text.quiet {
    padding-inline: 8px;
    border-color: transparent;
    color: var(--_muted);
  }
  .text.danger,
  .fault,
  .icon.failed {
    color: var(--_danger);
  }
  .cut {
    min-width: 0;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .editor {
    margin: 14px 0;
  }
  .editor .actions {
    justify-content: end;
  }
  .tray {
    position: relative;
    margin-bottom: 8px;
    padding: 8px 14px;
    border-radius: var(--_radius);
    background: var(--_surface);
    font-size: 0.9em;
  }
  .tray ul {
    max-height: min(150px, 18vh);
    margin: 6px 0 0;
    padding: 0;
    overflow: auto;
  }
  .tray li {
    display: flex;
    gap: 8px;
    padding: 2px 0;
  }
  .tray li .icon {
    margin-top: 2px;
  }
  .notice {
    padding-inline-end: 40px;
  }
  .notice > button {
    position: absolute;
    inset-block-start: 2px;
    inset-inline-end: 4px;
  }
`;
