import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { AgentFiles } from '../../index.js';
import { extensionOf, nameOf } from '../extras/forms.js';
import { highlighted, markdown } from '../markdown.js';
import type { View } from '../view.js';
import { isolate } from './isolate.js';
import type { PageView } from './state.js';

/** A larger file is not read. */
const MOST_BYTES = 20_000_000;
/** How much text, and how much of a table, is drawn. */
const TEXT_CHARS = 100_000;
const TABLE_ROWS = 200;
const TABLE_COLUMNS = 50;
const IMAGE = /^(png|jpe?g|gif|webp|avif|bmp|ico)$/;
/** By byte order mark. Any other text is read as UTF-8. */
const MARKED_ENCODINGS: Record<string, string> = { '255,254': 'utf-16le', '254,255': 'utf-16be' };
const RICH = /^(md|markdown|csv|tsv|html?|svg)$/;

/** A file as it is meant to be seen, or as its source. */
export function preview(path: string, base: View, view: PageView) {
  const { page, strings, visit } = view;
  const kind = extensionOf(path);
  const choice = (label: string, showsSource: boolean) =>
    html`<button
      class="text"
      aria-pressed=${page.showsSource === showsSource}
      @click=${() => page.set({ showsSource })}
    >
      ${label}
    </button>`;
  return page.read(
    path,
    () => load(path, visit.files),
    (content) => {
      if (content === undefined) return html`<p class="blank">${strings.noPreview}</p>`;
      if (typeof content !== 'string') return content;
      const isRich = RICH.test(kind);
      const isFramed = !page.showsSource && /^(html?|svg)$/.test(kind);
      const body = isFramed
        ? html`${guard([content], () => isolate(content, nameOf(path)))}<small>${strings.isolated}</small>`
        : guard([content, page.showsSource, base], () => text(content, isRich && !page.showsSource, kind, base, view));
      return html`<div class="actions" ?hidden=${!isRich}>
          ${choice(strings.preview, false)}${choice(strings.source, true)}
        </div>
        ${body}`;
    },
  );
}

/** A picture as a canvas, which needs nothing of the page's policy; text; or nothing for any other file. */
async function load(path: string, files: AgentFiles): Promise<string | HTMLCanvasElement | undefined> {
  const siblings = await files.list(path.slice(0, path.lastIndexOf('/')) || '/').catch(() => []);
  if (siblings.some((info) => info.path === path && info.size > MOST_BYTES)) return undefined;
  const bytes = await files.read(path);
  if (IMAGE.test(extensionOf(path)))
    return createImageBitmap(new Blob([bytes])).then(
      (image) => paint(image, path),
      () => undefined,
    );
  const encoding = MARKED_ENCODINGS[bytes.subarray(0, 2).join()];
  const decoded = new TextDecoder(encoding).decode(bytes);
  return decoded.includes('\0') || decoded.startsWith('%PDF-') ? undefined : decoded;
}

function paint(image: ImageBitmap, path: string): HTMLCanvasElement {
  const { width, height } = image;
  const canvas = Object.assign(document.createElement('canvas'), {
    width,
    height,
    role: 'img',
    ariaLabel: nameOf(path),
  });
  canvas.getContext('bitmaprenderer')!.transferFromImageBitmap(image);
  return canvas;
}

function text(content: string, isRich: boolean, kind: string, base: View, { strings }: PageView) {
  const shown = content.slice(0, TEXT_CHARS);
  const note = (isCut: boolean) => (isCut ? html`<small>${strings.cutShort}</small>` : nothing);
  if (!isRich)
    return html`<pre class="listing" dir="ltr">${highlighted(shown, kind, base)}</pre>
      ${note(shown !== content)}`;
  if (!kind.endsWith('sv'))
    return html`<div class="markdown">${markdown(shown, base)}</div>
      ${note(shown !== content)}`;
  const all = base.lazy.get('csv')?.rowsOf(content, TABLE_ROWS + 2) ?? [];
  const [head = [], ...rows] = all.slice(0, TABLE_ROWS + 1).map((cells) => cells.slice(0, TABLE_COLUMNS));
  // prettier-ignore
  return html`<div class="table" tabindex="0"><table>
      <thead><tr>${head.map((cell) => (cell.trim() ? html`<th>${cell}</th>` : html`<td></td>`))}</tr></thead>
      <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table></div>
    ${note(all.length > TABLE_ROWS + 1 || all.some(({ length }) => length > TABLE_COLUMNS))}`;
}
