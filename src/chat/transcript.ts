import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import type { ToolInput } from '../protocol/content.js';
import type { Part } from '../protocol/thread.js';
import type { Conversation, Row } from './conversation.js';
import { icon } from './icons.js';
import { markdown } from './markdown.js';
import type { ChatStrings } from './strings.js';

/** The input that best tells one call from another, in order of preference. */
const SUBJECTS = ['file_path', 'pattern', 'path', 'name', 'command', 'url', 'query', 'description'];

/** The messages. A row is drawn again only when it has changed. */
export function transcript({ rows, outbox, status }: Conversation, strings: ChatStrings) {
  const active = status === 'running' && rows.findLast((row) => row.role === 'assistant');
  return repeat(
    [...rows, ...outbox],
    (row) => row,
    (row) => guard([row.parts, row === active, strings], () => message(row, row === active, strings)),
  );
}

function message({ role, parts }: Row, active: boolean, strings: ChatStrings) {
  return html`<div class="message ${role}" part="message ${role}">
    ${parts.map((part) => {
      if (part.type === 'tool') return toolCall(part, active, strings);
      if (part.type === 'file') return html`<span class="chip">${icon('clip')}${part.path.split('/').pop()}</span>`;
      if (!part.text.trim()) return nothing;
      if (part.type === 'thinking') {
        return html`<details class="step" part="thinking">
          <summary>${strings.thinking}${icon('chevron')}</summary>
          <div class="inside verbatim" tabindex="0" .textContent=${part.text}></div>
        </details>`;
      }
      return role === 'user'
        ? html`<div class="bubble verbatim" part="bubble" dir="auto">${part.text}</div>`
        : html`<div class="markdown">${markdown(part.text, strings)}</div>`;
    })}
  </div>`;
}

function toolCall({ tool, input, result }: Part & { type: 'tool' }, active: boolean, strings: ChatStrings) {
  const state = result ? (result.isError ? 'failed' : 'completed') : active ? 'in_progress' : 'pending';
  const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string');
  return html`<details class="step" part="tool">
    <summary>
      ${icon(state, strings[state])}${toolLabel(tool, strings)}
      <bdi class="subject" ?hidden=${!subject}>${subject}</bdi>${icon('chevron')}
    </summary>
    <div class="inside" tabindex="0">${fields(input)}${result && fields({ [strings.result]: result.output })}</div>
  </details>`;
}

export function toolLabel(tool: string, { tools }: ChatStrings): string {
  return Object.hasOwn(tools, tool) ? tools[tool]! : tool.replace(/_+/g, ' ').replace(/^./, (a) => a.toUpperCase());
}

/** Names and values in full, with text as it reads rather than as JSON. */
export function fields(input: ToolInput) {
  return Object.entries(input).map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
    return html`<dl>
      <dt>${name}</dt>
      <dd class="verbatim">${text}</dd>
    </dl>`;
  });
}
