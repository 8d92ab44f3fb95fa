// The script tag draws this button before Lit has loaded, and the floating chat then draws the same one.

/** SVG path data on a grid of 24 by 24, to be stroked. */
export const LAUNCHER_ICON = 'M21 12a8.5 8.5 0 0 1-12.4 7.5L3.5 21l1.4-4.9A8.5 8.5 0 1 1 21 12Z';

/** Styles the class `launcher`. It needs no other sheet, and follows the `--deeptab-*` theme variables. */
export const LAUNCHER_CSS =
  '.launcher{all:initial;position:fixed;z-index:var(--deeptab-z-index,2147483000);inset-block-end:20px;' +
  'inset-inline-end:20px;display:grid;place-items:center;width:56px;height:56px;border-radius:50%;cursor:pointer;' +
  'background:var(--deeptab-accent,#0f766e);color:var(--deeptab-on-accent,#fff);box-shadow:0 6px 20px #0004}' +
  '.launcher:hover{filter:brightness(1.1)}' +
  '.launcher:focus-visible{outline:2px solid var(--deeptab-accent,#0f766e);outline-offset:3px}' +
  '.launcher svg{width:26px;height:26px;fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}';

/** The entry of `sessionStorage` that says that the floating chat has a run under way, so that a reload opens it. */
const RUN_MARK = 'deeptab-run';

/** Whether a run was under way in this tab. With `running`, it records that first. */
export function runMark(running?: boolean): boolean {
  try {
    if (running) sessionStorage.setItem(RUN_MARK, '1');
    if (running === false) sessionStorage.removeItem(RUN_MARK);
    return !!sessionStorage.getItem(RUN_MARK);
  } catch {
    // The browser blocks storage, which the agent reports when the chat opens.
    return false;
  }
}

/** Whether the words are Korean: by `locale`, or else by the language of the page at `place`. */
export function isKorean(locale: string | undefined, place: Element): boolean {
  return /^ko\b/i.test(locale || place.closest('[lang]')?.getAttribute('lang') || '');
}
