// An element's role, name and state. Libraries for this follow labels and references into hidden content, as ARIA asks.
import {
  childrenOf,
  conceals,
  holdsSealed,
  isExposed,
  isSecret,
  isSpokenOnly,
  isUnseen,
  labelledBy,
  labelsOf,
  showsText,
  showUrl,
} from './privacy.js';

/** The most characters of a name, and of a field's value. */
export const NAME_CHARS = 120;
const VALUE_CHARS = 2000;
const OPTIONS_SHOWN = 30;

const pairs = (text: string) => new Map(text.split(' ').map((pair) => pair.split(':') as [string, string]));
const ROLES = pairs(
  'button:button summary:button textarea:textbox select:select img:image svg:image nav:navigation main:main ' +
    'header:header footer:footer aside:aside form:form search:search dialog:dialog table:table fieldset:group ' +
    'iframe:frame progress:progressbar meter:meter h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading',
);
const INPUT_ROLES = pairs(
  'checkbox:checkbox radio:radio range:slider submit:button button:button reset:button image:button file:button',
);
const CONTROLS =
  /^(link|button|textbox|searchbox|select|combobox|checkbox|radio|switch|slider|spinbutton|tab|option|treeitem|menuitem\w*|clickable)$/;
const NAMED_BY_CONTENT = /^(link|button|checkbox|radio|switch|tab|option|treeitem|menuitem\w*|clickable|heading)$/;
const KEPT_ROLES =
  /^(heading|navigation|main|form|search|(alert)?dialog|alert|status|region|menu|tablist|listbox|radiogroup|table|grid|tree|progressbar)$/;
/** What may be a control. */
export const CONTROL_SELECTOR = 'a[href],button,input,select,textarea,summary,[role],[contenteditable],[tabindex]';

/** Whether an element of this role gets a reference. */
export const isControl = (role: string) => CONTROLS.test(role);

/** Whether text can be typed into the element as a whole. */
export function isEditor(element: Element): boolean {
  return (element as HTMLElement).isContentEditable && !element.parentElement?.isContentEditable;
}

/** The role that the outline gives an element, or '' if it shows only what is in it. */
export function roleOf(element: Element): string {
  const given = element.getAttribute('role')?.trim().split(/\s/)[0] ?? '';
  if (element instanceof HTMLSelectElement) return 'select';
  if (isControl(given) || KEPT_ROLES.test(given)) return given;
  if (given === 'img') return 'image';
  if (element instanceof HTMLInputElement) return INPUT_ROLES.get(element.type) ?? 'textbox';
  if (element.localName === 'a' && element.hasAttribute('href')) return 'link';
  return element.hasAttribute('contenteditable') && isEditor(element)
    ? 'textbox'
    : (ROLES.get(element.localName) ?? '');
}

/** One line of at most `most` characters. */
export function tidy(text: string, most = Infinity): string {
  const line = text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[\u200b\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu, '')
    .trim();
  return line.length > most ? `${line.slice(0, most).toWellFormed()}…` : line;
}

/** The text that is seen in an exposed element, without any field's value. `spoken` adds that for screen readers. */
export function textIn(root: Element, most: number, spoken = false): string {
  let text = '';
  function visit(element: Element, style: CSSStyleDeclaration): void {
    for (const child of childrenOf(element)) {
      if (text.length > most * 2) return;
      if (child instanceof Text && showsText(style)) text += child.data.replace(/\s+/g, ' ');
      if (!(child instanceof Element)) continue;
      const inner = getComputedStyle(child);
      if (conceals(child, inner) || isSecret(child)) continue;
      if (isUnseen(child, inner) && !(spoken && isSpokenOnly(child, inner))) continue;
      const gap = text.endsWith(' ') || (inner.display === 'inline' && child.localName !== 'br') ? '' : ' ';
      text += gap;
      if (!child.matches('img,svg,[role=img]')) visit(child, inner);
      else if (inner.visibility === 'visible') text += ` ${pictureName(child)} `;
      if (inner.display !== 'inline' && !text.endsWith(' ')) text += ' ';
    }
  }
  if (!isSecret(root)) visit(root, getComputedStyle(root));
  return tidy(text, most);
}

function pictureName(picture: Element): string {
  const title = holdsSealed(picture) ? undefined : picture.querySelector(':scope>title')?.textContent;
  return picture.getAttribute('aria-label') ?? picture.getAttribute('alt') ?? title ?? '';
}

/** What an exposed element is called. A label that is hidden or private gives nothing. */
export function nameOf(element: Element, role: string): string {
  const read = (some: Iterable<Element>) =>
    Array.from(some, (label) => (isExposed(label, true) ? spokenText(label) : '')).join(' ');
  const attribute = (name: string) => () => element.getAttribute(name);
  const input = element instanceof HTMLInputElement;
  const ways = [
    () => read(labelledBy(element).filter((label) => isExposed(label))),
    attribute('aria-label'),
    () => read(labelsOf(element)),
    () => element.matches('img,svg,[type=image]') && pictureName(element),
    () => input && role === 'button' && element.type !== 'file' && (element.value || element.type),
    () => NAMED_BY_CONTENT.test(role) && spokenText(element),
    attribute('title'),
    attribute('placeholder'),
    () => isControl(role) && element.getAttribute('name'),
  ];
  for (const way of ways) {
    const name = tidy(way() || '', NAME_CHARS);
    if (name) return name;
  }
  return '';
}

const spokenText = (element: Element) => textIn(element, NAME_CHARS) || textIn(element, NAME_CHARS, true);

/** Where a link leads, or '' if it is a button in all but name. */
export function destinationOf(element: Element): string {
  const href = element.localName === 'a' && element.getAttribute('href')?.trim();
  return href && href !== '#' ? showUrl(href) : '';
}

/** The options of a list that the user is shown. */
export function optionsOf(select: HTMLSelectElement): HTMLOptionElement[] {
  return [...select.options].filter(
    (option) =>
      !holdsSealed(option) &&
      [option, option.parentElement!].every(
        (each) => !each.matches('[hidden]') && !conceals(each, getComputedStyle(each)),
      ),
  );
}

/** Lists the labels of options. */
export function listOptions(options: HTMLOptionElement[], most: number): string {
  const labels = options.slice(0, most).map(({ label }) => tidy(label, NAME_CHARS));
  return JSON.stringify(labels) + (options.length > most ? ` and ${options.length - most} more` : '');
}

/** Whether the control takes no action now. */
export const isDisabled = (element: Element) =>
  element.matches(':disabled') || !!element.closest('[aria-disabled=true]');

/** Whether a checkbox, a switch or their like is on. Undefined for anything else. */
export function isChecked(element: Element): boolean | undefined {
  if (element.matches('input[type=checkbox],input[type=radio]')) return (element as HTMLInputElement).checked;
  const said = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  return said ? said === 'true' : undefined;
}

/** What a field that is not secret holds. */
export function valueOf(element: Element, role: string): string {
  if (isEditor(element)) return textIn(element, VALUE_CHARS);
  if (!element.matches('input,textarea,progress,meter')) {
    const said = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
    return said ?? (role.endsWith('box') && isControl(role) ? textIn(element, NAME_CHARS) : '');
  }
  const value = /^(button|checkbox|radio|switch)$/.test(role) ? '' : String((element as HTMLInputElement).value);
  return value.length > VALUE_CHARS ? `${value.slice(0, VALUE_CHARS).toWellFormed()}…` : value;
}

/** The words that follow an element's name in the outline. */
export function statesOf(element: Element, role: string): string[] {
  const is = (selector: string, word: string) => element.matches(selector) && word;
  const checked = isChecked(element);
  const value = valueOf(element, role);
  const options = element instanceof HTMLSelectElement && optionsOf(element);
  return [
    tidy(destinationOf(element), 200),
    role === 'heading' && `level ${/^h(\d)$/.exec(element.localName)?.[1] ?? (Number(element.ariaLevel) || 2)}`,
    role === 'textbox' && element instanceof HTMLInputElement && element.type !== 'text' && element.type,
    value && `value=${JSON.stringify(value)}`,
    options &&
      `selected=${listOptions(
        options.filter(({ selected }) => selected),
        OPTIONS_SHOWN,
      )}`,
    options && `options=${listOptions(options, OPTIONS_SHOWN)}`,
    checked !== undefined && (checked ? 'checked' : 'unchecked'),
    isControl(role) && isDisabled(element) && 'disabled',
    is('[readonly]', 'readonly'),
    is(':required,[aria-required=true]', 'required'),
    is(':user-invalid,[aria-invalid=true]', 'invalid'),
    is('[aria-expanded=true],details[open]>summary', 'expanded'),
    is('[aria-expanded=false],details:not([open])>summary', 'collapsed'),
    is('[aria-selected=true]', 'selected'),
    is('[aria-current]:not([aria-current=false])', 'current'),
    is(':modal,[aria-modal=true]', 'modal'),
    is('iframe', '(not readable)'),
  ].filter((word) => typeof word === 'string' && word) as string[];
}
