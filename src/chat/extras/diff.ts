import { diffArrays } from 'diff';
import { css, html } from 'lit';

/** Past this many changed lines, all the old text is shown as removed and all the new as added. */
const MOST_EDITS = 400;

/** The lines that an edit removes, adds and keeps. */
export function diff(before: string, after: string) {
  const [old, now] = [before, after].map((text) => (text ? text.split(/\r?\n/) : [])) as [string[], string[]];
  const changes = diffArrays(old, now, { maxEditLength: MOST_EDITS }) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  const lines = changes.map(({ value, added, removed }) => {
    const text = value.map((line) => `${added ? '+' : removed ? '-' : ' '} ${line}`).join('\n');
    return added ? html`<ins>${text}</ins>` : removed ? html`<del>${text}</del>` : html`<span>${text}</span>`;
  });
  return html`<pre class="diff" part="diff" dir="ltr">${lines}</pre>`;
}

/** For added and removed lines. The chat adopts them when this part has loaded. */
export const styles = [
  css`
    .diff {
      margin: 6px 0;
      color: var(--_text);
      white-space: pre-wrap;
    }
    .diff > * {
      display: block;
      padding: 0 6px;
      text-decoration: none;
    }
    .diff ins {
      background: #2ea04330;
    }
    .diff del {
      background: #f8514930;
    }
  `,
];
