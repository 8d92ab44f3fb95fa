import { html, nothing } from 'lit';
import type { FileInfo } from '../../index.js';
import { nameOf, save } from '../extras/forms.js';
import { DOWNLOAD, FILE, FOLDER, TRASH } from '../extras/icons.js';
import { icon, iconButton } from '../icons.js';
import { confirmation, list, when, type PageView } from './state.js';

const UNITS = ['byte', 'kilobyte', 'megabyte', 'gigabyte'];

/** The workspace, a folder at a time. */
export function files(view: PageView) {
  const { page, strings, visit } = view;
  const { directory } = page;
  const names = directory.split('/').slice(1);
  const crumb = (name: string, at: number) =>
    html`/<button class="link" @click=${() => page.set({ directory: `/${names.slice(0, at + 1).join('/')}` })}>
        ${name}
      </button>`;
  // A folder goes when its last file does, and is then shown as empty.
  const fetch = () =>
    visit.files.list(directory).catch((error) => (error.code === 'not_found' ? [] : Promise.reject(error)));
  const draw = (entries: FileInfo[]) =>
    list(
      view,
      entries.toSorted((a, b) => a.type.localeCompare(b.type)),
      strings.noFiles,
      (info) => html`<li>${row(info, view)}</li>`,
    );
  return html`${names.length > 1 ? html`<p class="crumbs" dir="ltr">${names.map(crumb)}</p>` : nothing}${page.read(directory, fetch, draw)}`;
}

function row({ path, type, size, modified }: FileInfo, view: PageView) {
  const { page, strings, visit } = view;
  const name = nameOf(path);
  if (page.confirming === path) {
    return confirmation(view, strings.confirmDelete(name), strings.delete, () => visit.files.remove(path));
  }
  const isFile = type === 'file';
  const open = () => (isFile ? visit.showFile(path) : page.set({ directory: path }));
  const download = () => page.act(async () => save(await visit.files.read(path), name));
  const facts = isFile ? html`<small>${sizeOf(size, strings.locale)} · ${when(modified, strings)}</small>` : nothing;
  return html`<button class="item" @click=${open}>
      ${icon(isFile ? FILE : FOLDER)}<span class="lines"><bdi class="cut">${name}</bdi>${facts}</span>
    </button>
    ${isFile ? iconButton(DOWNLOAD, strings.about(strings.download, name), download) : nothing}
    ${iconButton(TRASH, strings.about(strings.delete, name), () => page.set({ confirming: path }))}`;
}

function sizeOf(bytes: number, locale: string): string {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  const style = {
    style: 'unit',
    unit: UNITS[power],
    unitDisplay: power ? 'short' : 'long',
    maximumFractionDigits: 1,
  } as const;
  return (bytes / 1000 ** power).toLocaleString(locale, style);
}
