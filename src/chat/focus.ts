const CONTROLS = 'a, button, input, textarea, summary, div[tabindex="0"]';

const isUsable = (element?: Element | null) => element?.isConnected && !element.closest('[inert]');

/** When a redraw removes or covers what had the focus, gives it to the nearest thing in use. */
export class FocusKeeper {
  #had?: Element | null;
  /** What opened the panel that lies over the conversation. */
  #opener?: Element | null;

  /** Call it before each redraw. */
  note(root: ShadowRoot): void {
    this.#had = root.activeElement;
  }

  /** Call it after each redraw. */
  keep(root: ShadowRoot): void {
    const had = this.#had;
    if (!had || isUsable(had)) return;
    const find = (selector: string) => root.querySelector<HTMLElement>(selector);
    const sheet = find('.sheet');
    const opener = isUsable(this.#opener) ? (this.#opener as HTMLElement) : undefined;
    if (had.isConnected || !sheet) this.#opener = sheet && had;
    // On a touch screen, the focus in the message field would raise the keyboard.
    const home = matchMedia('(pointer: coarse)').matches ? '.scroller' : '[part=input]';
    (find('[data-focus]:not([inert] *)') ?? sheet ?? opener ?? find(home))?.focus();
  }
}

/** Sends the focus that has reached one edge of a panel to the control at its other end. */
export function wrapFocus({ target }: Event): void {
  const edge = target as HTMLElement;
  const controls = [...edge.parentElement!.querySelectorAll<HTMLElement>(CONTROLS)];
  for (const control of edge.previousElementSibling ? controls : controls.reverse()) {
    // One that is hidden or covered does not take it.
    if (edge.matches(':focus')) control.focus();
  }
}

/** Tells screen readers whether a panel hides the page, which is when its styles show its edges. */
export function markModal({ currentTarget }: Event): void {
  const panel = currentTarget as HTMLElement;
  panel.ariaModal = (panel.firstElementChild as HTMLElement).offsetParent && 'true';
}
