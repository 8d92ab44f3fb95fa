import { html, nothing } from 'lit';
import { CLIP, icon, SKILL } from './icons.js';
import type { View } from './view.js';

/** Dropped files that may hold skills. */
const SKILL_FILE = /^skill\.md$|\.(skill|zip|tgz|tar\.gz)$/i;

/** Says what a drop would do. */
export function dropHint({ has, strings }: View) {
  return html`<div class="drop" part="drop">
    ${has('attachments') ? html`<p>${icon(CLIP)}${strings.dropFiles}</p>` : nothing}
    ${has('skill-install') ? html`<p>${icon(SKILL)}${strings.dropSkills}</p>` : nothing}
  </div>`;
}

/** Installs a folder or an archive of skills, and attaches all else, an archive with no skill in it too. */
export function drop(data: DataTransfer, { has, strings, visit }: View): void {
  const files = [...data.files];
  const folder = [...data.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  const attachable = !folder && has('attachments');
  if (has('skill-install') && (!attachable || files.every(({ name }) => SKILL_FILE.test(name)))) {
    void visit.install(data).then((added) => !added && attachable && visit.composer.attach(files));
  } else if (folder) visit.set({ notice: strings.noFolders });
  else visit.composer.attach(files);
}
