import { css } from 'lit';

/** For rendered Markdown, beneath an element of the class `markdown`. */
export default css`
  .markdown :where(p, ul, ol, blockquote, hr, .code, .table) {
    margin: 0.6em 0;
  }
  .markdown > :first-child {
    margin-top: 0;
  }
  .markdown > :last-child {
    margin-bottom: 0;
  }
  .markdown ul {
    padding-inline-start: 1.5em;
  }
  .markdown ol {
    padding-inline-start: calc(var(--_digits) * 1ch + 0.9em);
  }
  .markdown li > :is(ul, ol) {
    margin: 0;
  }
  .markdown * + [role='heading'] {
    margin-top: 1em;
  }
  [role='heading'] {
    font-weight: 650;
  }
  .h1,
  .h2 {
    font-size: 1.15em;
  }
  a,
  .link {
    color: var(--_link);
    text-align: start;
    text-decoration: underline;
    user-select: text;
  }
  blockquote {
    padding-inline-start: 12px;
    border-inline-start: 3px solid var(--_border);
    color: var(--_muted);
  }
  hr {
    border: 0;
    border-top: var(--_line);
  }
  code,
  pre {
    font: 0.87em/1.55 var(--_mono);
  }
  code {
    padding: 0.1em 0.35em;
    border-radius: 5px;
    background: var(--_surface);
  }
  .code {
    border-radius: 10px;
    background: var(--_surface);
  }
  .code > div {
    display: flex;
    align-items: center;
    min-height: 12px;
    padding-inline: 12px 2px;
    color: var(--_muted);
    font-size: 0.8em;
  }
  .code button {
    margin-inline-start: auto;
    font-size: 13px;
  }
  pre code {
    display: block;
    padding: 0;
    background: none;
    font: inherit;
  }
  .code pre {
    margin: 0;
    padding: 0 12px 12px;
  }
  .code pre,
  .table {
    overflow-x: auto;
  }
  table {
    min-width: 100%;
    border-collapse: collapse;
    color: inherit;
    font: inherit;
    font-size: 0.93em;
    overflow-wrap: normal;
  }
  th,
  td {
    padding: 6px 8px;
    border-bottom: var(--_line);
    text-align: start;
  }
  .center {
    text-align: center;
  }
  .right {
    text-align: right;
  }
`;
