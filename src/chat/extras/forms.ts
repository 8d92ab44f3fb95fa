import { html } from 'lit';
import { isComposing, submits } from '../composer.js';

/** Handles a form in the page, with a reader of its fields. */
export function onSubmit(handle: (field: (name: string) => string, form: HTMLFormElement) => unknown) {
  return (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const data = new FormData(form, event.submitter);
    handle((name) => (data.get(name) as string | null) ?? '', form);
  };
}

/** Makes Enter in a text area submit its form, as in the message field. */
export function enterSubmits(event: KeyboardEvent): void {
  if (!submits(event)) return;
  event.preventDefault();
  (event.target as HTMLTextAreaElement).form!.requestSubmit();
}

/** Makes Escape cancel a form, and leave open what lies around it. */
export function escapeCancels(cancel: () => void) {
  return (event: KeyboardEvent) => {
    if (event.key !== 'Escape' || isComposing(event)) return;
    event.preventDefault();
    cancel();
  };
}

/** A form's main button. */
export const submitButton = (label: string) => html`<button class="text primary" part="button">${label}</button>`;

/** Saves a file to the visitor's device. Its type is dropped, so that no browser opens it as a page of the site. */
export function save(data: BlobPart, name: string): void {
  const href = URL.createObjectURL(new Blob([data], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The last part of a path. */
export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** A path's extension, in lower case and with no dot. */
export const extensionOf = (path: string) => /\.([^./]+)$/.exec(path)?.[1]!.toLowerCase() ?? '';
