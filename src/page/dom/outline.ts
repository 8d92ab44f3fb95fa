import {
  CONTROL_SELECTOR,
  isControl,
  isEditor,
  NAME_CHARS,
  nameOf,
  roleOf,
  statesOf,
  textIn,
  tidy,
} from './describe.js';
import { childrenOf, conceals, forgetLabels, isSealed, isSecret, isUnseen, showsText, showUrl } from './privacy.js';
import { referenceTo, rowFinder, type Target } from './references.js';

/** Text, or an element with a role. */
type Line = { depth: number } & ({ text: string } | Target);

/** The most characters of one reading, and of one line of text. */
const READ_CHARS = 16_000;
const LINE_CHARS = 1500;
/** How long the walk may hold the main thread at a time. */
const SLICE_MS = 12;

/** Lets the page draw and take input. A timer would be slowed to once a second in a background tab. */
function breathe(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(0);
  }).finally(() => port1.close());
}

/** Whether an element with no role takes clicks all the same. React gives `onclick` to each that has a handler. */
function isClickable(element: HTMLElement, cursor: string, outerCursor: string): boolean {
  if (element.matches('html,body,label,slot')) return false;
  if (cursor === 'pointer' && outerCursor !== 'pointer') return true;
  return !!element.onclick && !element.querySelector(CONTROL_SELECTOR) && element.textContent.length < NAME_CHARS;
}

/** All that the agent may see of the page, in order. */
async function walk(signal?: AbortSignal): Promise<Line[]> {
  const lines: Line[] = [];
  let text = '';
  let due = performance.now() + SLICE_MS;

  function flush(depth: number): void {
    const whole = text && tidy(text).replace(/^(\| ?)+|( ?\|)+$/g, '');
    text = '';
    for (let at = 0; at < whole.length;) {
      const space = at + LINE_CHARS < whole.length ? whole.slice(at, at + LINE_CHARS).lastIndexOf(' ') : -1;
      const end = at + (space > 0 ? space + 1 : LINE_CHARS);
      lines.push({ depth, text: whole.slice(at, end).toWellFormed() });
      at = end;
    }
  }

  /** `said` is set where the text is in a name already. */
  async function visit(element: HTMLElement, depth: number, outerCursor: string, said: boolean): Promise<void> {
    if (performance.now() > due) {
      await breathe();
      signal?.throwIfAborted();
      due = performance.now() + SLICE_MS;
    }
    const style = getComputedStyle(element);
    if (conceals(element, style) || isUnseen(element, style)) return;
    const { display, cursor } = style;
    const visible = style.visibility === 'visible';
    const secret = isSecret(element);
    const role =
      !visible || secret
        ? ''
        : roleOf(element) || (!said && isClickable(element, cursor, outerCursor) ? 'clickable' : '');
    const name = role && nameOf(element, role);
    const shown = role && (name || role !== 'image');
    const breaks = shown || secret || !/^(inline|contents|table-cell|ruby)/.test(display) || element.localName === 'br';
    if (breaks) flush(depth);
    else if (display.startsWith('inline-')) text += ' ';
    if (secret && visible) lines.push({ depth, text: '(a private field, which only the user can fill in)' });
    if (secret) return;
    if (shown) lines.push({ depth, element, role, name });
    if (shown && (role === 'image' || isEditor(element))) return;

    const labels = element instanceof HTMLLabelElement && element.control && !isSecret(element.control);
    const named = isControl(role) || role === 'heading';
    const quiet = named ? saysAll(name, element) : said || (!!labels && isNamedBy(element));
    const inner = shown ? depth + 1 : depth;
    let seen: boolean | undefined;
    for (const child of Array.from(childrenOf(element))) {
      if (child instanceof Element) {
        if (!quiet || !child.matches('img,svg')) await visit(child as HTMLElement, inner, cursor, quiet);
      } else if (child instanceof Text && !quiet) {
        if (!child.data.trim()) text &&= `${text} `;
        else if ((seen ??= showsText(style))) text += child.data;
      }
    }
    if (breaks) flush(inner);
    else if (display === 'table-cell') text += ' | ';
    else if (display.startsWith('inline-')) text += ' ';
  }

  const root = document.documentElement;
  if (!conceals(root, getComputedStyle(root))) await visit(document.body, 0, '', false);
  flush(0);
  return lines;
}

/** Whether a name has all of the text that is seen in its element. */
function saysAll(name: string, element: Element): boolean {
  return !name.endsWith('…') && name.includes(textIn(element, NAME_CHARS));
}

/** Whether a label's text is shown whole as the name of its control. */
function isNamedBy(label: HTMLLabelElement): boolean {
  const control = label.control!;
  return (
    control.checkVisibility() &&
    !control.matches('[aria-label],[aria-labelledby]') &&
    label.textContent.length < NAME_CHARS
  );
}

const wordsOf = (line: Line) => ('text' in line ? line.text : `${line.role} ${line.name}`).toLowerCase();

/** The numbers of the lines that have all of the words, with their neighbours. */
function matching(lines: Line[], query: string): number[] {
  const words = query.toLowerCase().match(/\S+/g) ?? [];
  const hits = lines.map((line) => words.every((word) => wordsOf(line).includes(word)));
  return [...lines.keys()].filter((at) => hits.slice(Math.max(0, at - 3), at + 2).includes(true));
}

/** The page as an outline, from line `offset` on, or only around the lines that match `query`. */
export async function outline(query = '', offset = 0, signal?: AbortSignal): Promise<string> {
  forgetLabels();
  const lines = await walk(signal);
  forgetLabels();
  const rowOf = rowFinder(lines.filter((line): line is Line & Target => 'role' in line && isControl(line.role)));

  function render(line: Line): string {
    if ('text' in line) return JSON.stringify(line.text);
    const { element, role, name } = line;
    // The page ran on during the walk.
    if (isSecret(element)) return '';
    const ref = isControl(role) && `[${referenceTo({ element, role, name, row: rowOf(line) })}]`;
    return [role, name && JSON.stringify(name), ref, ...statesOf(element, role)].filter(Boolean).join(' ');
  }

  const title = isSealed(document.querySelector('title') ?? document.documentElement) ? '' : document.title;
  const out = [`Page ${JSON.stringify(tidy(title, NAME_CHARS))} at ${tidy(showUrl(location.href), 500)}`];
  const wanted = (query.trim() ? matching(lines, query) : [...lines.keys()]).filter((at) => at >= offset);
  let room = READ_CHARS;
  for (const [index, at] of wanted.entries()) {
    if (room <= 0) {
      out.push(`(${wanted.length - index} more lines. Go on with offset ${at}, or give a query.)`);
      break;
    }
    if (index && wanted[index - 1] !== at - 1) out.push('…');
    out.push(' '.repeat(Math.min(lines[at]!.depth, 12)) + render(lines[at]!));
    room -= out.at(-1)!.length + 1;
  }
  if (!wanted.length) out.push(query ? '(No line has all of those words.)' : '(There is nothing to read here.)');
  return out.join('\n');
}
