import { css } from 'lit';

/** For the message box and what is attached to it. */
export default css`
  .composer {
    position: relative;
    padding: 6px;
    border: var(--_line);
    border-radius: var(--_radius);
    box-shadow: 0 1px 6px #0000000d;
  }
  .composer:has(textarea:focus) {
    border-color: var(--_link);
  }
  .attached {
    max-height: min(120px, 20vh);
    overflow: auto;
  }
  .composer .chip {
    margin: 2px;
    padding-inline-end: 0;
  }
  /* A hidden copy of the text gives the field its height. */
  .field {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    max-height: min(200px, 30vh);
    overflow: hidden;
  }
  .field::after {
    content: attr(data-text) ' ';
    visibility: hidden;
    white-space: pre-wrap;
  }
  .field::after,
  .field textarea {
    grid-area: 1 / 1;
    margin: 0;
    padding: 6px 8px;
    border: 0;
    outline: 0;
    background: none;
    color: inherit;
    font: inherit;
    resize: none;
  }
  ::placeholder {
    color: var(--_muted);
  }
  .buttons {
    display: flex;
    align-items: center;
  }
  .usage {
    flex: 1;
    padding: 0 10px;
    color: var(--_muted);
    font-size: 0.75em;
    text-align: end;
    unicode-bidi: plaintext;
  }
  /* iOS zooms in on a field with smaller text. */
  @media (pointer: coarse) {
    .field,
    .entry {
      font-size: max(1em, 16px);
    }
  }
`;
