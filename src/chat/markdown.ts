import { html, nothing } from 'lit';
import { Directive, directive } from 'lit/directive.js';
import { guard } from 'lit/directives/guard.js';
import type { MarkedToken, Token, Tokens } from 'marked';
import { Blocks } from './blocks.js';
import type { ChatStrings } from './strings.js';

const SAFE_SCHEME = /^(https?|mailto|tel):$/;
const ENTITIES = new Map(
  Object.entries({
    amp: '&',
    lt: '<',
    gt: '>',
    quot: '"',
    apos: "'",
    nbsp: '\xa0',
    copy: '©',
    reg: '®',
    trade: '™',
    deg: '°',
    times: '×',
    euro: '€',
    ndash: '–',
    mdash: '—',
    hellip: '…',
    rarr: '→',
  }),
);

class Markdown extends Directive {
  readonly #blocks = new Blocks();

  render(text: string, strings: ChatStrings): unknown {
    return this.#blocks.of(text).map((token) => guard([token, strings], () => draw(token, strings)));
  }
}

/** Draws Markdown as templates, so text stays text. As the text grows, finished blocks are left alone. */
export const markdown = directive(Markdown);

function draw(lexed: Token, strings: ChatStrings): unknown {
  const token = lexed as MarkedToken;
  const inner = ({ tokens }: { tokens?: Token[] }) => tokens?.map((child) => draw(child, strings));
  switch (token.type) {
    case 'paragraph':
      return html`<p dir="auto">${inner(token)}</p>`;
    case 'heading':
      return html`<p role="heading" aria-level=${token.depth + 2} dir="auto">${inner(token)}</p>`;
    case 'blockquote':
      return html`<blockquote>${inner(token)}</blockquote>`;
    case 'list': {
      const items = token.items.map((item) => html`<li>${inner(item)}</li>`);
      // prettier-ignore
      return token.ordered ? html`<ol dir="auto" start=${token.start}>${items}</ol>` : html`<ul dir="auto">${items}</ul>`;
    }
    case 'table':
      // prettier-ignore
      return html`<div class="table" tabindex="0"><table><thead><tr>${
        token.header.map((cell) => html`<th class=${cell.align ?? ''}>${inner(cell)}</th>`)
      }</tr></thead><tbody>${
        token.rows.map((row) => html`<tr>${row.map((cell) => html`<td class=${cell.align ?? ''}>${inner(cell)}</td>`)}</tr>`)
      }</tbody></table></div>`;
    case 'code':
      return codeBlock(token, strings);
    case 'hr':
      return html`<hr />`;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'strong':
      return html`<strong>${inner(token)}</strong>`;
    case 'em':
      return html`<em>${inner(token)}</em>`;
    case 'del':
      return html`<del>${inner(token)}</del>`;
    case 'codespan':
      return html`<code>${token.text}</code>`;
    case 'link':
      return token.autolink ? link(token.href, token.text) : link(decode(token.href), inner(token));
    case 'image':
      // Loading it would tell another server what the model chose to put in the address.
      return link(decode(token.href), strings.image(decode(token.text)));
    case 'br':
      return html`<br />`;
    case 'html':
      if (/^<br\s*\/?>$/i.test(token.text)) return html`<br />`;
      return token.block ? html`<p class="verbatim">${token.text}</p>` : token.text;
    case 'text':
      return inner(token) ?? decode(token.text);
    case 'escape':
      return token.text;
    default:
      return nothing;
  }
}

function decode(text: string): string {
  return text.replace(/&(\w+);/g, (entity, name: string) => ENTITIES.get(name) ?? entity);
}

function link(href: string, label: unknown) {
  const url = URL.canParse(href, document.baseURI) && new URL(href, document.baseURI);
  if (!url || !SAFE_SCHEME.test(url.protocol)) return label;
  return html`<a href=${url.href} title=${url.href} target="_blank" rel="noopener noreferrer">${label}</a>`;
}

function codeBlock({ text, lang }: Tokens.Code, strings: ChatStrings) {
  async function copy(event: Event) {
    const button = event.currentTarget as HTMLElement;
    await navigator.clipboard.writeText(text);
    button.ariaLabel = strings.copied;
    setTimeout(() => (button.ariaLabel = strings.copy), 1500);
  }
  // The button's style shows its label, which keeps the word out of a selection. Plain http has no clipboard.
  return html`<div class="code" part="code">
    <div>${lang}<button aria-label=${strings.copy} ?hidden=${!navigator.clipboard} @click=${copy}></button></div>
    <pre tabindex="0" dir="ltr">${text}</pre>
  </div>`;
}
