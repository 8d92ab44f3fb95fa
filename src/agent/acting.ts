/** What a run has under way that must not be cut off: calls with side effects by their public ids, and the main agent's request. */
export class Acting extends Map<string, Promise<unknown>> {
  #onIdle?: () => void;

  /** Calls `then` as soon as nothing is under way, before anything else can start. */
  whenIdle(then: () => void): void {
    if (this.size) this.#onIdle = then;
    else then();
  }

  /** Whether a call was made by one that is under way, such as `eval`. */
  holds(callId: string): boolean {
    return [...this.keys()].some((id) => `${callId}/`.startsWith(`${id}/`));
  }

  override delete(id: string): boolean {
    const had = super.delete(id);
    if (!this.size) this.#onIdle?.();
    return had;
  }
}
