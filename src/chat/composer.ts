import { html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import { totalTokens } from '../protocol/content.js';
import { CLIP, CLOSE, icon, iconButton, picker, SEND, SKILL, STOP } from './icons.js';
import type { View } from './view.js';
import type { Visit } from './visit.js';

/** Safari ends a composition before its Enter arrives, and marks that Enter only by key code 229. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** Whether a key press in a message field means "send". */
export const submits = (event: KeyboardEvent) => event.key === 'Enter' && !event.shiftKey && !isComposing(event);

/** The message being written, with its attachments. */
export class Composer {
  text = '';
  /** The highlighted completion of a `/` command, or -1 once the visitor has dismissed them. */
  choice = 0;
  #files: File[] = [];
  readonly #visit: Visit;

  constructor(visit: Visit) {
    this.#visit = visit;
  }

  attach(files: File[]): void {
    this.#files = [...this.#files, ...files];
    this.#visit.redraw();
  }

  /** Takes back a message that could not be sent, ahead of anything typed since. */
  restore(text: string, files: File[]): void {
    this.#files = [...files, ...this.#files];
    this.type(`${text}\n${this.text}`.trim());
  }

  /** Sets the text, as the draft of the open thread. */
  type(text: string): void {
    this.load(text);
    this.#visit.saveDraft(text);
  }

  /** Sets the text, and stores nothing. */
  load(text: string): void {
    this.text = text;
    this.choice = 0;
    this.#visit.redraw();
  }

  render(view: View) {
    const { strings, has, lazy, visit } = view;
    const isEmpty = () => !this.text.trim() && !this.#files.length;
    const stops = !!visit.conversation?.busy && isEmpty();
    const commands = has('commands') && this.text.startsWith('/') ? lazy.get('commands')?.commands(view) : undefined;
    const submit = () => {
      if (isEmpty()) return;
      const text = this.text.trim();
      // Files take a while to store, and until then the draft is the only copy of the text.
      if (this.#files.length) this.load('');
      else this.type('');
      void visit.send(text, this.#files.splice(0));
    };
    const keydown = (event: KeyboardEvent) => {
      if (commands?.takes(event) || !submits(event)) return;
      event.preventDefault();
      submit();
    };
    const paste = ({ clipboardData: data }: ClipboardEvent) => {
      // Office programs put a picture of the copied text beside it.
      if (data && has('attachments') && !data.getData('text/plain')) this.attach([...data.files]);
    };
    const detach = (file: File) => {
      this.#files = this.#files.filter((other) => other !== file);
      visit.redraw();
    };
    const label = stops ? strings.stop : strings.send;
    // prettier-ignore
    return html`<div class="composer" part="composer">
      ${commands?.list}
      <div class="attached">${this.#files.map((file) => html`<span class="chip">${file.name}${iconButton(CLOSE, strings.remove(file.name), () => detach(file))}</span>`)}</div>
      <div class="field" data-text=${this.text.slice(0, 2000)}>
        <textarea
          part="input"
          rows="1"
          dir="auto"
          enterkeyhint="send"
          aria-label=${strings.message}
          aria-controls=${commands ? 'commands' : nothing}
          aria-activedescendant=${commands ? `command-${this.choice}` : nothing}
          placeholder=${strings.placeholder}
          .value=${live(this.text)}
          @input=${(event: Event) => this.type((event.target as HTMLTextAreaElement).value)}
          @keydown=${keydown}
          @paste=${paste}
        ></textarea>
      </div>
      <div class="buttons">
        ${has('attachments') ? picker((open) => iconButton(CLIP, strings.attach, open), (files) => this.attach(files)) : nothing}
        ${has('skill-install') ? picker((open) => iconButton(SKILL, strings.addSkills, open), (files) => visit.install(files), true) : nothing}
        <span class="usage" part="usage">${has('usage') ? usage(view) : nothing}</span>
        <button
          class="round primary"
          part="button send"
          title=${label}
          aria-label=${label}
          aria-disabled=${!stops && isEmpty()}
          @click=${(event: MouseEvent) => (stops ? event.detail < 2 && visit.conversation?.stop() : submit())}
        >${stops ? icon(STOP, 'solid') : icon(SEND)}</button>
      </div>
    </div>`;
  }
}

function usage({ strings, visit }: View) {
  const use = visit.conversation?.use;
  const tokens = use && totalTokens(use.usage);
  return tokens ? strings.usage(Math.ceil((100 * use.context.tokens) / use.context.limit), tokens) : nothing;
}
