import { html } from 'lit';
import { extensionOf, nameOf, save } from '../extras/forms.js';
import { DOWNLOAD, FILE } from '../extras/icons.js';
import { wordsOf } from '../extras/words.js';
import { icon, iconButton } from '../icons.js';
import type { View } from '../view.js';

/** A file, to preview or download. One that is not stored yet has a bare name for a path, and no buttons. */
export function fileCard(path: string, view: View) {
  const { visit } = view;
  const strings = wordsOf(view);
  const name = nameOf(path);
  if (name === path) return html`<span class="chip">${icon(FILE)}${name}</span>`;
  // The preview says why a file cannot be read.
  const download = () =>
    visit.files.read(path).then(
      (bytes) => save(bytes, name),
      () => visit.showFile(path),
    );
  return html`<div class="file" part="file">
    <button title=${path} aria-label=${strings.about(strings.preview, name)} @click=${() => visit.showFile(path)}>
      <span class="tile">${icon(FILE)}</span><bdi class="cut">${name}</bdi
      ><small data-kind=${extensionOf(path)}></small>
    </button>
    ${iconButton(DOWNLOAD, strings.about(strings.download, name), download)}
  </div>`;
}
