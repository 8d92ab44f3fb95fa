import { html, nothing } from 'lit';
import { Directive, directive } from 'lit/directive.js';
import { guard } from 'lit/directives/guard.js';
import type { MarkedToken, Token, Tokens } from 'marked';
import { Blocks, type Block } from './blocks.js';
import { growing } from './growing.js';
import { copyButton } from './icons.js';
import type { View } from './view.js';

const SAFE_SCHEME = /^(https?|mailto|tel):$/;
/** A link to one of the agent's files, as models write it. */
const FILE_LINK = /^(?:sandbox:|file:\/\/)?(\/(?:workspace|tmp)\/.+)/;

class Markdown extends Directive {
  readonly #blocks = new Blocks();

  render(text: string, view: View): unknown {
    return this.#blocks
      .of(text)
      .map((block) => guard([block.at(-1), dependency(block, view)], () => draw(block, view)));
  }
}

/** Draws Markdown as templates, so text stays text. As the text grows, finished blocks are left alone. */
export const markdown = directive(Markdown);

/** Only code and entities look different once a part has loaded, so other blocks are not drawn again for that. */
function dependency(block: Block, view: View): object {
  return block.some(({ raw }) => /```|~~~|&#?\w+;/.test(raw)) ? view : view.strings;
}

// prettier-ignore
function draw(block: Block, view: View): unknown {
  const token = block[0] as MarkedToken;
  const inner = ({ tokens }: { tokens?: Token[] }) => tokens?.map((child) => draw([child], view));
  const pieces = <Kind extends Token>(_first: Kind, each: (piece: Kind) => unknown) =>
    block.map((piece) => guard([piece, dependency([piece], view)], () => each(piece as Kind)));
  switch (token.type) {
    case 'paragraph':
      return html`<p dir="auto">${pieces(token, inner)}</p>`;
    case 'heading':
      return html`<p role="heading" aria-level="3" class="h${token.depth}" dir="auto">${inner(token)}</p>`;
    case 'blockquote':
      return html`<blockquote>${inner(token)}</blockquote>`;
    case 'list': {
      const items = pieces(token, ({ items }) => items.map((item) => html`<li>${inner(item)}</li>`));
      const digits = `${+token.start + block.flatMap((piece) => (piece as Tokens.List).items).length - 1}`.length;
      return token.ordered ? html`<ol dir="auto" start=${token.start} .style=${`--_digits:${digits}`}>${items}</ol>` : html`<ul dir="auto">${items}</ul>`;
    }
    case 'table':
      return html`<div class="table" tabindex="0" dir="auto"><table><thead><tr>${
        token.header.map((cell) => cell.text ? html`<th class=${cell.align ?? ''}>${inner(cell)}</th>` : html`<td></td>`)
      }</tr></thead>${pieces(token, ({ rows }) => html`<tbody>${
        rows.map((row) => html`<tr>${row.map((cell) => html`<td class=${cell.align ?? ''}>${inner(cell)}</td>`)}</tr>`)
      }</tbody>`)}</table></div>`;
    case 'code': {
      const whole = () => block.map((piece) => (piece as Tokens.Code).text).join('\n');
      return html`<div class="code" part="code"><div>${token.lang?.split(' ')[0]}${copyButton(whole, view.strings)}</div><pre tabindex="0" dir="ltr">${
        pieces(token, (piece) => html`<code>${highlighted(piece.text + (piece === block.at(-1) ? '' : '\n'), token.lang, view)}</code>`)
      }</pre></div>`;
    }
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
      return token.autolink ? link(token.href, token.text, view) : link(decode(token.href, view), inner(token), view);
    case 'image':
      // Loading it would tell another server what the model chose to put in the address.
      return link(decode(token.href, view), view.strings.image(decode(token.text, view)), view);
    case 'br':
      return html`<br />`;
    case 'html':
      if (/^<br\s*\/?>$/i.test(token.text)) return html`<br />`;
      return token.block ? html`<p class="verbatim">${growing(token.text)}</p>` : token.text;
    case 'text':
      return inner(token) ?? growing(decode(token.raw, view));
    case 'escape':
      return token.text;
    default:
      return nothing;
  }
}

/** Code in the colours of its language, once the highlighter is here. */
export function highlighted(code: string, language: string | undefined, { lazy }: View): unknown {
  return (language && lazy.get('highlight')?.highlight(code, language)) || growing(code);
}

function decode(text: string, { lazy }: View): string {
  return (/&#?\w+;/.test(text) && lazy.get('entities')?.decodeHTMLStrict(text)) || text;
}

function link(href: string, label: unknown, { visit }: View) {
  const path = FILE_LINK.exec(href)?.[1];
  if (path) return html`<button class="link" @click=${() => visit.showFile(unescapePath(path))}>${label}</button>`;
  const url = URL.canParse(href, document.baseURI) && new URL(href, document.baseURI);
  if (!url || !SAFE_SCHEME.test(url.protocol)) return label;
  return html`<a href=${url.href} title=${url.href} target="_blank" rel="noopener noreferrer">${label}</a>`;
}

function unescapePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
