import { html, LitElement, nothing, unsafeCSS, type PropertyValues } from 'lit';
import type { Agent, Thread } from '../page/api.js';
import type { SkillSource } from '../page/skills.js';
import type { AgentEvent } from '../protocol/events.js';
import { activity, plan } from './activity.js';
import activityStyles from './activity.styles.js';
import chatStyles from './chat.styles.js';
import { Composer } from './composer.js';
import composerStyles from './composer.styles.js';
import { Conversation } from './conversation.js';
import { hasFeature, type ChatFeature } from './features.js';
import { Follower } from './follower.js';
import { icon, iconButton, textButton } from './icons.js';
import { Installer } from './installer.js';
import { LAUNCHER_CSS } from './launcher.js';
import markdownStyles from './markdown.styles.js';
import { STRINGS, type ChatStrings } from './strings.js';
import { transcript } from './transcript.js';
import transcriptStyles from './transcript.styles.js';

/** Dropped files that may hold skills. An archive that turns out to hold none is attached. */
const SKILL_FILE = /^skill\.md$|\.(skill|zip|tgz|tar\.gz)$/i;

/**
 * `<deeptab-chat>`: a chat with an agent. `docs/chat.md` lists its parts and custom properties.
 *
 * @slot heading - Replaces the title.
 * @slot greeting - Replaces the greeting of an empty chat.
 * @slot footer - Goes under the message field.
 * @fires deeptab-event - Each event of the open thread, as `detail`.
 * @fires deeptab-skills - The visitor installed skills. `detail` is `{ added, diagnostics }`.
 */
export class DeeptabChat extends LitElement {
  static override styles = [
    chatStyles,
    unsafeCSS(LAUNCHER_CSS),
    transcriptStyles,
    markdownStyles,
    activityStyles,
    composerStyles,
  ];

  static override properties = {
    agent: { attribute: false },
    threadId: { attribute: 'thread-id' },
    mode: { reflect: true },
    open: { type: Boolean, reflect: true },
    theme: { reflect: true },
    features: {},
    heading: {},
    greeting: {},
    suggestions: { type: Array },
    strings: { type: Object },
  };

  /** The agent to talk to. Setting another clears all that the chat showed of the one before. */
  declare agent?: Agent;
  /** The thread to show. Default: the one that the agent's user had last. */
  declare threadId?: string;
  /** `inline`, the default, fills the element. `floating` is a button in a corner that opens a panel. */
  declare mode?: 'inline' | 'floating';
  /** Whether a floating chat's panel is open. */
  declare open?: boolean;
  /** Default: as the visitor's system. */
  declare theme?: 'light' | 'dark';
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

  readonly #redraw = () => this.requestUpdate();
  readonly #has = (feature: ChatFeature) => hasFeature(String(this.features), feature);
  #conversation?: Conversation;
  #composer = new Composer(this.#redraw);
  #installer = new Installer(this.#redraw);
  #strings = STRINGS;
  /** The thread to come back to when the element is put back in the page. */
  #lastThreadId?: string;
  #dragging = false;
  #frame = 0;
  /** Whether the visitor opened or closed the panel, so that the focus should follow. */
  #toggled = false;
  readonly #follower = new Follower();

  /** The open thread. */
  get thread(): Thread | undefined {
    return this.#conversation?.thread;
  }

  /** Sends a message as if the visitor had typed it. One that cannot be stored goes to the message field. */
  send(text: string, files: File[] = []): void {
    if (this.mode === 'floating') this.open = true;
    void this.updateComplete.then(async () => {
      const composer = this.#composer;
      this.#follower.following = true;
      this.#installer.show();
      if (!(await this.#conversation?.send(text, files))) composer.restore(text, files);
    });
  }

  /** Starts an empty thread. A run in the old one is stopped, since nobody could answer or stop it from here. */
  newChat(): void {
    if (this.#conversation?.busy) this.#conversation.stop();
    this.#leave(this.agent?.thread().id);
    this.focus();
  }

  /** Installs skills and shows how it went, as a drop does. Gives whether any was added. */
  async install(source: SkillSource): Promise<boolean> {
    const { agent } = this;
    const install = agent && (await this.#installer.install(agent, source));
    if (install && agent === this.agent) this.#emit('deeptab-skills', install);
    return !!install?.added.length;
  }

  /** Puts the cursor in the message field. */
  override focus(): void {
    this.shadowRoot?.querySelector('textarea')?.focus();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#leave(this.thread?.id ?? this.#lastThreadId);
  }

  get #shown(): boolean {
    return this.mode !== 'floating' || !!this.open;
  }

  get #scroller(): HTMLElement | null {
    return this.renderRoot.querySelector('.scroller');
  }

  #leave(nextThreadId?: string): void {
    this.#conversation?.close();
    this.#conversation = undefined;
    this.#lastThreadId = nextThreadId;
    this.#follower.following = true;
    this.requestUpdate();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (this.#scroller) this.#follower.measure(this.#scroller);
    if (changed.has('strings')) {
      this.#strings = { ...STRINGS, ...this.strings, tools: { ...STRINGS.tools, ...this.strings?.tools } };
    }
    if (changed.get('agent')) {
      this.#composer = new Composer(this.#redraw);
      this.#installer = new Installer(this.#redraw);
    }
    if (changed.has('agent') || changed.has('threadId')) this.#leave();
    if (this.agent && this.isConnected && this.#shown) {
      this.#conversation ??= new Conversation(
        this.agent,
        this.#lastThreadId ?? (this.threadId || undefined),
        this.#changed,
      );
    }
  }

  protected override updated(changed: PropertyValues<this>): void {
    this.#follower.restore(this.#scroller!, this.#conversation?.rows[0]);
    if (changed.has('open') && this.#toggled) {
      this.#toggled = false;
      this.renderRoot.querySelector<HTMLElement>(this.open ? 'textarea' : '.launcher')?.focus();
    }
  }

  readonly #changed = (event?: AgentEvent): void => {
    if (event?.type === 'text' || event?.type === 'thinking') {
      cancelAnimationFrame(this.#frame);
      this.#frame = requestAnimationFrame(this.#redraw);
    } else this.requestUpdate();
    if (event) this.#emit('deeptab-event', event);
  };

  #emit(type: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }

  #toggle(open: boolean): void {
    this.#toggled = true;
    this.open = open;
  }

  #scrolled(): void {
    const scroller = this.#scroller!;
    this.#follower.measure(scroller);
    if (scroller.scrollTop < 200 && !this.#follower.following) void this.#conversation?.loadEarlier();
  }

  /** Keys pressed in the chat are not the page's shortcuts. Tab goes on, for a dialog that holds the focus. */
  #key(event: KeyboardEvent): void {
    if (event.key !== 'Tab' && event.key !== 'Escape') event.stopPropagation();
    if (event.key === 'Escape' && event.type === 'keydown' && !event.isComposing && this.mode === 'floating') {
      event.stopPropagation();
      this.#toggle(false);
    }
  }

  #drag(event: DragEvent): void {
    const data = event.dataTransfer;
    if (!data?.types.includes('Files') || !(this.#has('attachments') || this.#has('skill-install'))) return;
    event.preventDefault();
    event.stopPropagation();
    this.#dragging = event.type === 'dragover';
    this.requestUpdate();
    if (event.type !== 'drop') return;

    const files = [...data.files];
    const folder = [...data.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    const composer = this.#composer;
    const attachable = !folder && this.#has('attachments');
    if (this.#has('skill-install') && (!attachable || files.every(({ name }) => SKILL_FILE.test(name)))) {
      void this.install(data).then((added) => !added && attachable && composer.attach(files));
    } else if (folder) this.#installer.show(this.#strings.noFolders);
    else composer.attach(files);
  }

  protected override render() {
    const strings = this.#strings;
    const conversation = this.#conversation;
    const running = !!conversation?.busy;
    const heading = this.heading ?? strings.heading;
    const key = (event: KeyboardEvent) => this.#key(event);
    const drag = (event: DragEvent) => this.#drag(event);
    // A failure to start is reported when the chat opens.
    const warm = () => this.agent?.warm().catch(() => {});
    return html`<button
        class="launcher"
        part="launcher"
        aria-label=${strings.open}
        ?hidden=${this.#shown}
        @pointerenter=${warm}
        @focus=${warm}
        @click=${() => this.#toggle(true)}
      >
        ${icon('chat')}
      </button>
      <section
        class="panel"
        part="panel"
        role=${this.mode === 'floating' ? 'dialog' : 'region'}
        aria-label=${heading}
        ?hidden=${!this.#shown}
        @keydown=${key}
        @keypress=${key}
        @keyup=${key}
        @dragover=${drag}
        @dragleave=${drag}
        @drop=${drag}
      >
        <div class="header" part="header">
          <h2><slot name="heading">${heading}</slot></h2>
          ${this.#has('new-chat') ? iconButton('plus', strings.newChat, () => this.newChat()) : nothing}
          ${this.mode === 'floating' ? iconButton('close', strings.close, () => this.#toggle(false)) : nothing}
        </div>
        <div class="scroller" part="transcript" tabindex="0" @scroll=${() => this.#scrolled()}>
          ${conversation && this.#body(conversation)}
        </div>
        <div class="footer" part="footer">
          ${this.#installer.render(strings)}${conversation && plan(conversation, strings)}
          ${this.#composer.render({
            strings,
            running,
            disabled: !conversation,
            has: this.#has,
            send: (text, files) => this.send(text, files),
            stop: () => conversation?.stop(),
            install: (files) => void this.install(files),
          })}
          <slot name="footer"></slot>
        </div>
        <div class="drop" part="drop" ?hidden=${!this.#dragging}>
          <span ?hidden=${!this.#has('skill-install')}>${strings.dropSkills}</span>
          <span ?hidden=${!this.#has('attachments')}>${strings.dropFiles}</span>
        </div>
      </section>`;
  }

  #body(conversation: Conversation) {
    const strings = this.#strings;
    const { status, hasEarlier, busy } = conversation;
    const suggest = (text: string) => {
      this.send(text);
      this.focus();
    };
    return html`<div class="empty" part="empty" ?hidden=${status !== 'new' || busy}>
        <slot name="greeting"><p>${this.greeting ?? strings.greeting}</p></slot>
        ${status === 'new' ? this.suggestions?.map((text) => textButton(text, () => suggest(text))) : nothing}
      </div>
      <div class="earlier" ?hidden=${!hasEarlier}>${textButton(strings.earlier, () => conversation.loadEarlier())}</div>
      <div role="log" aria-label=${strings.conversation} aria-busy=${busy || status === 'loading'}>
        ${transcript(conversation, strings)}
      </div>
      ${activity(conversation, strings)}`;
  }
}
