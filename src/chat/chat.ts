import { html, LitElement, nothing, unsafeCSS, type PropertyValues } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { Agent, SkillSource, Thread } from '../index.js';
import chatStyles from './chat.styles.js';
import { isComposing } from './composer.js';
import composerStyles from './composer.styles.js';
import controlStyles from './controls.styles.js';
import { drop, dropHint } from './drop.js';
import { hasFeature, type ChatFeature } from './features.js';
import { FocusKeeper, markModal, wrapFocus } from './focus.js';
import { Follower } from './follower.js';
import { icon } from './icons.js';
import { isKorean, LAUNCHER_CSS, LAUNCHER_ICON, runMark } from './launcher.js';
import { header, layout, type Layout } from './layout.js';
import { Lazy } from './lazy.js';
import markdownStyles from './markdown.styles.js';
import type { ToolRenderer } from './renderers.js';
import { merged, STRINGS, type ChatStrings, type CoreStrings } from './strings.js';
import transcriptStyles from './transcript.styles.js';
import type { View } from './view.js';
import { Visit } from './visit.js';

/** How much of a reply is read out. The transcript has the rest. */
const ANNOUNCED_CHARS = 4000;

/**
 * A chat with an agent.
 *
 * @tag deeptab-chat
 *
 * @slot heading - Replaces the title.
 * @slot greeting - Replaces the greeting of an empty chat.
 * @slot footer - Goes under the message field.
 *
 * @fires {CustomEvent<AgentEvent>} deeptab-event - Each event of the open thread.
 * @fires {CustomEvent<SkillInstall>} deeptab-skills - The visitor installed skills.
 * @fires {CustomEvent<{ id: string }>} deeptab-thread - A thread was opened.
 * @fires {CustomEvent<{ open: boolean }>} deeptab-toggle - The visitor opened or closed the floating panel.
 *
 * @csspart launcher - The button of a closed floating chat.
 * @csspart panel - The whole chat.
 * @csspart header - The title bar.
 * @csspart transcript - The scrolling area.
 * @csspart empty - The greeting and the suggestions.
 * @csspart message - A message. It is also `user` or `assistant`.
 * @csspart user - A message of the visitor's.
 * @csspart assistant - A message of the agent's.
 * @csspart bubble - The text of the visitor's message.
 * @csspart actions - The buttons under a message.
 * @csspart waiting - A message that the agent has not read yet.
 * @csspart code - A code block.
 * @csspart thinking - The model's reasoning.
 * @csspart tool - A tool call.
 * @csspart output - What a running call has printed.
 * @csspart diff - The changes of an edit.
 * @csspart file - A file's card.
 * @csspart approval - An approval or a question.
 * @csspart note - A quiet remark in the transcript.
 * @csspart error - A failure.
 * @csspart status - How the run stands.
 * @csspart footer - All that is under the transcript.
 * @csspart notice - How an install went.
 * @csspart plan - The agent's plan.
 * @csspart skill - The active skill.
 * @csspart composer - The message field with its buttons.
 * @csspart input - The message field.
 * @csspart commands - The completions of `/`.
 * @csspart usage - Context and token use.
 * @csspart button - Any button.
 * @csspart send - The button that sends or stops.
 * @csspart drop - What shows while files are dragged over.
 * @csspart sheet - A panel or preview that lies over the conversation.
 *
 * @cssprop --deeptab-accent - The launcher and the main buttons.
 * @cssprop --deeptab-on-accent - Text on the accent.
 * @cssprop --deeptab-link - Links, focus rings and marks of progress.
 * @cssprop --deeptab-background - The panel.
 * @cssprop --deeptab-surface - Bubbles, code and trays.
 * @cssprop --deeptab-text - Text.
 * @cssprop --deeptab-muted - Lesser text.
 * @cssprop --deeptab-border - Lines.
 * @cssprop --deeptab-danger - Failures and destructive buttons.
 * @cssprop --deeptab-font - The font family.
 * @cssprop --deeptab-mono-font - The font family of code.
 * @cssprop --deeptab-font-size - The size of text.
 * @cssprop --deeptab-radius - The rounding of corners.
 * @cssprop --deeptab-z-index - The layer of a floating chat.
 */
export class DeeptabChat extends LitElement {
  /** @internal */
  static override styles = [
    chatStyles,
    controlStyles,
    unsafeCSS(LAUNCHER_CSS),
    transcriptStyles,
    markdownStyles,
    composerStyles,
  ];

  static override properties = {
    agent: { attribute: false },
    renderers: { attribute: false },
    threadId: { attribute: 'thread-id' },
    mode: { reflect: true },
    open: { type: Boolean, reflect: true },
    theme: { reflect: true },
    locale: {},
    features: {},
    heading: {},
    greeting: {},
    suggestions: { type: Array },
    strings: { type: Object },
  };

  /** The agent to talk to. Setting another clears all that the chat showed of the one before. */
  declare agent?: Agent;
  /** Draws the calls of a tool, by its name. */
  declare renderers?: Record<string, ToolRenderer>;
  /** The thread to show. Default: the one that the agent's user had open. */
  declare threadId?: string;
  /** `inline`, the default, fills the element. `floating` is a button in a corner that opens a panel. */
  declare mode?: 'inline' | 'floating';
  /** Whether a floating chat's panel is open. */
  declare open?: boolean;
  /** Default: as the visitor's system. */
  declare theme?: 'light' | 'dark';
  /** The language of the chat's own words: `ko` gives Korean, and any other English. Default: the nearest `lang`. */
  declare locale?: string;
  /** Features to turn on, or off with `no-`: `skill-install no-attachments`. */
  declare features?: string;
  /** The title. */
  declare heading?: string;
  /** What an empty chat says. */
  declare greeting?: string;
  /** Prompts that an empty chat offers. */
  declare suggestions?: string[];
  /** Replacements for the chat's words. */
  declare strings?: Partial<ChatStrings>;

  readonly #has = (feature: ChatFeature) => hasFeature(String(this.features), feature);
  readonly #follower = new Follower();
  readonly #focus = new FocusKeeper();
  readonly #lazy = new Lazy((styles = []) => {
    const sheets = this.shadowRoot!.adoptedStyleSheets;
    for (const { styleSheet } of styles) if (!sheets.includes(styleSheet!)) sheets.push(styleSheet!);
    this.#view = undefined;
    this.requestUpdate();
  });
  #visit?: Visit;
  #view?: View;
  #strings: CoreStrings = STRINGS;
  #language?: ChatStrings;
  #dragging = false;
  #announced: unknown;

  /** The open thread. */
  get thread(): Thread | undefined {
    return this.#visit?.conversation?.thread;
  }

  /** Sends a message as if the visitor had typed it. One that cannot be stored goes to the message field. */
  send(text: string, files: File[] = []): void {
    if (this.mode === 'floating') this.open = true;
    void this.updateComplete.then(() => {
      if (!this.#visit) throw new Error('Set the chat’s agent before you call send().');
      return this.#visit.send(text, files);
    });
  }

  /** Starts an empty thread. A run in the old one goes on, unless no list of threads leads back to it. */
  newChat(): void {
    const visit = this.#sync();
    if (visit?.conversation?.busy && !this.#has('threads')) visit.conversation.stop();
    visit?.show();
    this.focus();
  }

  /** Installs skills and shows how it went, as a drop does. Gives whether any was added. */
  async install(source: SkillSource): Promise<boolean> {
    return !!(await this.#sync()?.install(source));
  }

  /** Puts the cursor in the message field. */
  override focus(): void {
    this.#find('[part=input]')?.focus();
  }

  /** @internal */
  override connectedCallback(): void {
    super.connectedCallback();
    this.#view = undefined;
    this.requestUpdate();
  }

  /** @internal */
  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#visit?.disconnect();
    this.#follower.watch();
  }

  get #shown(): boolean {
    return this.mode !== 'floating' || !!this.open;
  }

  #find(selector: string) {
    return this.shadowRoot?.querySelector<HTMLElement>(selector);
  }

  #emit(type: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }

  /** The visit of the present agent, which listens while the chat is in a page and has been shown. */
  #sync(restart = false): Visit | undefined {
    if (restart || this.#visit?.agent !== (this.agent ?? undefined)) {
      this.#visit?.disconnect();
      this.#view = undefined;
      this.#visit = this.agent
        ? new Visit(this.agent, {
            id: this.id,
            lazy: this.#lazy,
            redraw: () => this.requestUpdate(),
            follow: () => this.#follower.toEnd(),
            emit: (type, detail) => this.#emit(type, detail),
            restart: () => this.#sync(true),
          })
        : undefined;
      this.requestUpdate();
    }
    if (this.isConnected && this.#shown) this.#visit?.connect(this.threadId || undefined);
    return this.#visit;
  }

  /** @internal */
  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('mode') && this.mode === 'floating' && runMark()) this.open = true;
    this.#follower.measure();
    this.#focus.note(this.shadowRoot!);
    const before = this.#visit;
    const visit = this.#sync();
    if (changed.has('threadId') && visit === before && this.threadId && this.threadId !== this.thread?.id) {
      visit?.show(this.threadId);
    }
    if (this.#view && !changed.size) return;
    const words = isKorean(this.locale, this) ? this.#lazy.get('ko')?.korean : undefined;
    if (words !== this.#language || changed.has('strings')) this.#strings = merged(words, this.strings);
    this.#language = words;
    const { renderers } = this;
    this.#view = visit && { strings: this.#strings, has: this.#has, renderers, lazy: this.#lazy, visit };
  }

  /** @internal */
  protected override updated(): void {
    const conversation = this.#visit?.conversation;
    this.#follower.watch(this.isConnected ? this.#find('.scroller') : null, conversation?.log.rows[0]);
    if (this.mode === 'floating' && conversation && conversation.status !== 'loading') runMark(conversation.busy);
    this.#focus.keep(this.shadowRoot!);
    if (conversation?.finished === this.#announced || (conversation?.finished && this.#lazy.pending)) return;
    this.#announced = conversation?.finished;
    const blocks = this.#announced ? this.renderRoot.querySelectorAll('[role=log] > :last-child > .markdown > *') : [];
    const text = Array.from(blocks, (block) => (block as HTMLElement).innerText).join('\n');
    this.#find('.announcer')!.textContent = text.slice(0, ANNOUNCED_CHARS);
  }

  async #toggle(open: boolean): Promise<void> {
    this.open = open;
    this.#emit('deeptab-toggle', { open });
    await this.updateComplete;
    (open ? (this.#find('.sheet') ?? this) : this.#find('.launcher'))?.focus();
  }

  /** Keys pressed in the chat are not the page's shortcuts. Tab and an unused Escape go on, for a dialog around it. */
  readonly #key = (event: KeyboardEvent): void => {
    const visit = this.#visit;
    if (event.key === 'Tab') return;
    if (event.key === 'Escape' && event.type === 'keydown' && !isComposing(event) && !event.defaultPrevented) {
      if (visit?.file) visit.set({ file: undefined });
      else if (visit?.panel) visit.set({ panel: undefined });
      else if (visit?.editing) visit.set({ editing: undefined });
      else if (this.mode === 'floating') void this.#toggle(false);
      else return;
      event.preventDefault();
    }
    event.stopPropagation();
  };

  readonly #drag = (event: DragEvent): void => {
    const data = event.dataTransfer;
    const view = this.#view;
    if (!view || !data?.types.includes('Files') || !(this.#has('attachments') || this.#has('skill-install'))) return;
    event.preventDefault();
    event.stopPropagation();
    this.#dragging = event.type === 'dragover';
    this.requestUpdate();
    if (event.type === 'drop') drop(data, view);
  };

  /** @internal */
  protected override render() {
    const strings = this.#strings;
    const view = this.#view;
    const isFloating = this.mode === 'floating';
    const heading = this.heading ?? strings.heading;
    // A failure to start is reported when the chat opens.
    const warm = () => this.agent?.warm().catch(() => {});
    const frame: Layout = {
      heading,
      greeting: this.greeting ?? strings.greeting,
      suggestions: [this.suggestions ?? []].flat(),
      follower: this.#follower,
      newChat: () => this.newChat(),
      close: isFloating ? () => void this.#toggle(false) : undefined,
    };
    // A panel that hides the page keeps Tab to itself.
    const edge = html`<span class="edge" tabindex="0" @focus=${wrapFocus}></span>`;
    // prettier-ignore
    return html`<button class="launcher" part="launcher" aria-label=${strings.open} ?hidden=${this.#shown}
        @pointerenter=${warm} @focus=${warm} @click=${() => this.#toggle(true)}>${icon(LAUNCHER_ICON)}</button>
      <section class="panel" part="panel" role=${isFloating ? 'dialog' : 'region'} aria-label=${heading} lang=${this.locale || nothing} ?hidden=${!this.#shown}
        @focusin=${markModal} @keydown=${this.#key} @keypress=${this.#key} @keyup=${this.#key} @paste=${(event: Event) => event.stopPropagation()}
        @dragenter=${this.#drag} @dragover=${this.#drag} @dragleave=${this.#drag} @drop=${this.#drag}>
        ${edge}${keyed(view?.visit, view ? layout(view, frame) : header(strings, frame))}
        ${this.#dragging && view ? dropHint(view) : nothing}
        <div class="announcer" aria-live="polite"></div>${edge}
      </section>`;
  }
}
