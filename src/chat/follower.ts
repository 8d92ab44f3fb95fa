/** Within this many pixels of the end, the visitor is at the end. */
const SLACK = 8;

/** Keeps a scrolling view at its end until the visitor scrolls up, and still when content is added above. */
export class Follower {
  following = true;
  #view?: HTMLElement;
  #top = 0;
  #fromEnd = 0;
  #first: unknown;
  #observer?: ResizeObserver;

  /** Call it after each change. `first` identifies the first thing in the view. With no view it lets go of the last. */
  watch(view?: HTMLElement | null, first?: unknown): void {
    if (view !== this.#view) {
      this.#observer?.disconnect();
      this.#view = view ?? undefined;
      if (!view) return;
      this.#observer = new ResizeObserver(() => this.following && this.toEnd());
      for (const box of [view, ...view.children]) this.#observer.observe(box);
    } else if (view && !this.following && first !== this.#first) this.#scroll(view.scrollHeight - this.#fromEnd);
    this.#first = first;
  }

  /** Call it on each scroll, and before each change, because a scroll event can be a frame late. */
  measure(): void {
    if (!this.#view?.clientHeight) return;
    const { scrollTop, scrollHeight, clientHeight } = this.#view;
    this.#fromEnd = scrollHeight - scrollTop;
    if (this.#fromEnd - clientHeight < SLACK) this.following = true;
    else if (scrollTop < this.#top) this.following = false;
    this.#top = scrollTop;
  }

  /** Goes to the end and stays there. */
  toEnd(): void {
    this.following = true;
    if (this.#view) this.#scroll(this.#view.scrollHeight);
  }

  #scroll(top: number): void {
    this.#view!.scrollTop = top;
    this.#top = this.#view!.scrollTop;
  }
}
