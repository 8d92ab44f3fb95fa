/** Within this many pixels of the end, the visitor is at the end. */
const SLACK = 8;

/** Keeps a scrolling view at its end until the visitor scrolls up, and still when content is added above. */
export class Follower {
  following = true;
  #top = 0;
  #fromEnd = 0;
  #first: unknown;

  /** Call it on each scroll, and before each change, because a scroll event can be a frame late. */
  measure({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    if (!clientHeight) return;
    this.#fromEnd = scrollHeight - scrollTop;
    if (this.#fromEnd - clientHeight < SLACK) this.following = true;
    else if (scrollTop < this.#top) this.following = false;
    this.#top = scrollTop;
  }

  /** Call it after each change. `first` identifies the first thing in the view. */
  restore(view: HTMLElement, first: unknown): void {
    if (this.following) view.scrollTop = view.scrollHeight;
    else if (first !== this.#first) view.scrollTop = view.scrollHeight - this.#fromEnd;
    this.#first = first;
    this.#top = view.scrollTop;
  }
}
