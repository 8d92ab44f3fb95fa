import { html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import type { ChatFeature } from './features.js';
import { icon, iconButton } from './icons.js';
import type { ChatStrings } from './strings.js';

interface ComposerView {
  strings: ChatStrings;
  running: boolean;
  disabled: boolean;
  has: (feature: ChatFeature) => boolean;
  send: (text: string, files: File[]) => void;
  stop: () => void;
  install: (files: File[]) => void;
}

/** The message being written, with its attachments. */
export class Composer {
  #text = '';
  #files: File[] = [];
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  attach(files: File[]): void {
    this.#set(this.#text, [...this.#files, ...files]);
  }

  /** Takes back a message that could not be sent, ahead of anything typed since. */
  restore(text: string, files: File[]): void {
    this.#set(`${text}\n${this.#text}`.trim(), [...files, ...this.#files]);
  }

  #set(text: string, files = this.#files): void {
    this.#text = text;
    this.#files = files;
    this.#changed();
  }

  render({ strings, running, disabled, has, send, stop, install }: ComposerView) {
    const isEmpty = () => !this.#text.trim() && !this.#files.length;
    const stops = running && isEmpty();
    const submit = () => {
      if (disabled || isEmpty()) return;
      send(this.#text.trim(), this.#files);
      this.#set('', []);
    };
    const keydown = (event: KeyboardEvent) => {
      // Safari ends a composition before its Enter arrives, and marks that Enter only by key code 229.
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      submit();
    };
    const paste = ({ clipboardData: data }: ClipboardEvent) => {
      // Office programs put a picture of the copied text beside it.
      if (data && has('attachments') && !data.getData('text/plain')) this.attach([...data.files]);
    };
    const detach = (file: File) =>
      this.#set(
        this.#text,
        this.#files.filter((other) => other !== file),
      );
    const label = stops ? strings.stop : strings.send;
    return html`<div class="composer" part="composer">
      ${this.#files.map(
        (file) =>
          html`<span class="chip"
            >${file.name}${iconButton('close', strings.remove(file.name), () => detach(file))}</span
          >`,
      )}
      <div class="field" data-text=${this.#text}>
        <textarea
          part="input"
          rows="1"
          dir="auto"
          enterkeyhint="send"
          aria-label=${strings.message}
          placeholder=${strings.placeholder}
          .value=${live(this.#text)}
          @input=${(event: Event) => this.#set((event.target as HTMLTextAreaElement).value)}
          @keydown=${keydown}
          @paste=${paste}
        ></textarea>
      </div>
      <div class="buttons">
        ${has('attachments') ? picker('clip', strings.attach, (files) => this.attach(files)) : nothing}
        ${has('skill-install') ? picker('folder', strings.addSkills, install) : nothing}
        <button
          class="round primary"
          part="button send"
          title=${label}
          aria-label=${label}
          aria-disabled=${!stops && (disabled || isEmpty())}
          @click=${(event: MouseEvent) => (stops ? event.detail < 2 && stop() : submit())}
        >
          ${icon(stops ? 'stop' : 'send')}
        </button>
      </div>
    </div>`;
  }
}

function picker(kind: 'clip' | 'folder', label: string, picked: (files: File[]) => void) {
  const open = (event: Event) => ((event.currentTarget as Element).nextElementSibling as HTMLElement).click();
  function change(event: Event) {
    const input = event.target as HTMLInputElement;
    if (input.files?.length) picked([...input.files]);
    input.value = '';
  }
  return html`${iconButton(kind, label, open)}
    <input type="file" hidden multiple ?webkitdirectory=${kind === 'folder'} @change=${change} />`;
}
