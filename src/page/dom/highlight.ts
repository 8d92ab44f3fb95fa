const GAP = 4;

/** Brings an element into view if it is out of it. */
export function reveal(element: Element): void {
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
}

/** Draws a ring around an element, above all else and with no change to the element, until `signal` aborts. */
export function highlight(element: Element, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  const ring = document.createElement('deeptab-target');
  ring.ariaHidden = 'true';
  ring.popover = 'manual';
  ring.style.cssText =
    'all:initial;position:fixed;pointer-events:none;box-sizing:border-box;border-radius:6px;' +
    'border:3px solid var(--deeptab-target,#d9480f);box-shadow:0 0 0 2px #fff';
  document.documentElement.append(ring);
  ring.showPopover();
  reveal(element);

  let frame = 0;
  function follow(): void {
    const { x, y, width, height } = element.getBoundingClientRect();
    Object.assign(ring.style, {
      display: width || height ? 'block' : 'none',
      left: `${x - GAP}px`,
      top: `${y - GAP}px`,
      width: `${width + 2 * GAP}px`,
      height: `${height + 2 * GAP}px`,
    });
    frame = requestAnimationFrame(follow);
  }
  follow();
  return new Promise((resolve) =>
    signal.addEventListener('abort', () => {
      cancelAnimationFrame(frame);
      ring.remove();
      resolve();
    }),
  );
}
