// What the agent may not see. Every read of the page and every action goes by these.
import { cardParts, isCardNumber, namesSecret } from './secret-signs.js';

const SEALED = '[data-deeptab-private],deeptab-chat,deeptab-launcher';
const CONCEALING = `${SEALED},[aria-hidden=true i],[inert],script,style,noscript,template,title,desc,defs,symbol,metadata`;
const SECRET_AUTOCOMPLETE = /(^|\s)(cc-|(current|new)-password|one-time-code)/i;
const FIELDS = 'input,textarea,select,[contenteditable],[role=textbox],[role=spinbutton],[role=combobox]';
/** The attributes in which HTML, frameworks and payment scripts name a field. */
const NAMING = /^(name|id|placeholder|(aria-)?label|title|formcontrolname|ng-model|data-(stripe|field|name|test-?id))$/;
/** Longer text near a field is prose, and not its caption. */
const CAPTION_CHARS = 40;
/** Nobody sees what has less opacity than this. */
const FAINT = 0.02;

/** Fields that were secret when last seen, so that "show password" reveals nothing. */
const secrets = new WeakSet<Element>();
let labelIndex = new WeakMap<Node, Map<Element | null, HTMLLabelElement[]>>();
let fieldIndex = new WeakMap<Node, { count: number; cardParts: Set<Element> }>();

/** The parent in the tree as it is drawn, through slots and shadow roots. */
export function parentOf(node: Element): Element | null {
  return node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;
}

/** The element and its ancestors in that tree, innermost first. */
export function lineOf(element: Element): Element[] {
  const line: Element[] = [];
  for (let at: Element | null = element; at; at = parentOf(at)) line.push(at);
  return line;
}

/** The children in the tree as it is drawn. */
export function childrenOf(element: Element): Iterable<Node> {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  if (element.matches('iframe,canvas,video,audio,object,input,select,textarea,progress,meter')) return [];
  // A closed shadow root may leave text undrawn.
  if (element.localName.includes('-'))
    return [...element.childNodes].filter((node) => !(node instanceof Text) || isDrawn(node));
  return element instanceof HTMLDetailsElement && !element.open
    ? [...element.children].filter(({ localName }) => localName === 'summary').slice(0, 1)
    : element.childNodes;
}

function isDrawn(text: Text): boolean {
  const range = new Range();
  range.selectNode(text);
  return range.getClientRects().length > 0;
}

/** Whether something in the element is marked private. */
export const holdsSealed = (element: Element) => !!element.querySelector(SEALED);

/** Whether the element is marked private or is deeptab's own, or lies in one that is. */
export function isSealed(element: Element): boolean {
  return lineOf(element).some((at) => at.matches(SEALED));
}

/** Whether a field holds a password, a one-time code or card details, going by its type, names, labels and value. */
export function isSecret(element: Element): boolean {
  if (secrets.has(element)) return true;
  if (!element.matches(FIELDS)) return false;
  const { type = '', value = '' } = element as Partial<HTMLInputElement>;
  if (/^(checkbox|radio|submit|button|reset|image|hidden)$/.test(type)) return false;
  const secret =
    type === 'password' ||
    SECRET_AUTOCOMPLETE.test(element.getAttribute('autocomplete') ?? '') ||
    namesOf(element).some(namesSecret) ||
    isCardNumber(String(value)) ||
    fieldsAround(element).cardParts.has(element) ||
    isMasked(getComputedStyle(element));
  if (secret) secrets.add(element);
  return secret;
}

const isMasked = (style: CSSStyleDeclaration) =>
  /disc|circle|square/.test(style.getPropertyValue('-webkit-text-security'));

/** All that the page calls a field, seen or not. It is for judging the field, and never for the agent. */
function namesOf(field: Element): string[] {
  const root = field.getRootNode();
  const labels = [...labelsOf(field), ...labelledBy(field)].map(slottedText);
  const names = [...labels, ...[...field.attributes].flatMap(({ name, value }) => (NAMING.test(name) ? value : []))];
  // A component that is one field is named from outside.
  if (root instanceof ShadowRoot && fieldsAround(field).count === 1) names.push(...namesOf(root.host));
  const labelled = /\p{L}{2}/u.test([labels, field.ariaLabel, field.getAttribute('placeholder')].join());
  if (!labelled) names.push(captionOf(field));
  const { maxLength = -1 } = field as Partial<HTMLInputElement>;
  if (!labelled || (maxLength > 0 && maxLength <= 4)) {
    const group = field.closest('fieldset,[role=group]');
    const title = group?.firstElementChild?.localName === 'legend' && group.firstElementChild.textContent;
    if (group) names.push(title || '', group.ariaLabel ?? '', ...labelledBy(group).map(slottedText));
  }
  return names;
}

/** An element's text, with what its slots are given. */
function slottedText(element: Element): string {
  const given = [...element.querySelectorAll('slot')].flatMap((slot) => slot.assignedNodes({ flatten: true }));
  return [element, ...given].map(({ textContent }) => textContent).join(' ');
}

/** The few words just before a field, which stand for its label on many forms. */
function captionOf(field: Element): string {
  for (let at: Node | null = field, steps = 0; at && steps < 8; steps++) {
    if (!at.previousSibling) {
      at = at.parentNode;
      continue;
    }
    at = at.previousSibling;
    if (at instanceof Element && (at.matches(FIELDS) || at.querySelector(FIELDS))) break;
    const text = at instanceof Comment ? '' : at.textContent!.trim();
    if (text) return text.length > CAPTION_CHARS ? '' : text;
  }
  return '';
}

/** What is known of all the fields in an element's document or shadow root. */
function fieldsAround(element: Element) {
  const root = element.getRootNode() as Document;
  if (!fieldIndex.has(root)) {
    const fields = [...root.querySelectorAll(FIELDS)].filter((field) => !field.matches('[type=hidden]'));
    const inputs = fields.filter((field) => field.matches('input,select')) as HTMLInputElement[];
    fieldIndex.set(root, { count: fields.length, cardParts: cardParts(inputs) });
  }
  return fieldIndex.get(root)!;
}

/** Makes `isSecret` and `labelsOf` look at the page again. Each reading and each action starts with it. */
export function forgetLabels(): void {
  labelIndex = new WeakMap();
  fieldIndex = new WeakMap();
}

/** A control's labels. Its own `labels` searches the whole document, which is too slow to do for each. */
export function labelsOf(element: Element): HTMLLabelElement[] {
  const root = element.getRootNode() as Document;
  if (!labelIndex.has(root))
    labelIndex.set(
      root,
      Map.groupBy(root.querySelectorAll('label'), ({ control }) => control),
    );
  return labelIndex.get(root)!.get(element) ?? [];
}

/** The elements that `aria-labelledby` names. */
export function labelledBy(element: Element): Element[] {
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  return ids.flatMap((id) => (element.getRootNode() as Document).getElementById?.(id) ?? []);
}

/** Whether the element keeps itself and all that is in it from the agent. Its ancestors are not looked at. */
export function conceals(element: Element, { display, contentVisibility }: CSSStyleDeclaration): boolean {
  return !display || display === 'none' || contentVisibility === 'hidden' || element.matches(CONCEALING);
}

/** Whether the element is drawn so that nobody sees it: clear, clipped away or off the page. */
export function isUnseen(element: Element, style: CSSStyleDeclaration): boolean {
  // A styled checkbox is often an unseen one under a label that is seen.
  if (
    style.display === 'contents' ||
    element.matches('html,body,option,optgroup,input[type=checkbox],input[type=radio]')
  )
    return false;
  const { position, transform, overflow, scale } = style;
  if (Number(style.opacity) < FAINT || style.filter.includes('opacity(0)') || clipsAll(style.clipPath)) return true;
  if (scale.split(' ', 2).includes('0') || (transform !== 'none' && isFlat(new DOMMatrix(transform)))) return true;
  const moved = transform !== 'none' || style.translate !== 'none';
  const placed = position !== 'static';
  if (placed && /^rect\(([01]px,? ?){4}\)$/.test(style.getPropertyValue('clip'))) return true;
  const clips = overflow !== 'visible';
  if (!clips && !placed && !moved && !style.margin.includes('-')) return false;
  const { width, height, right, bottom, left, top } = element.getBoundingClientRect();
  if (clips) {
    const across = width - parseFloat(style.borderLeftWidth) - parseFloat(style.borderRightWidth);
    const down = height - parseFloat(style.borderTopWidth) - parseFloat(style.borderBottomWidth);
    if ((style.overflowX !== 'visible' && across <= 1) || (style.overflowY !== 'visible' && down <= 1)) return true;
  }
  if (!width || !height) return false;
  if (position === 'fixed') return right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
  // A drawer or a slide waits outside a box that cuts it off. The body does that only to hold the page still.
  const frame = position === 'absolute' ? (element as HTMLElement).offsetParent : moved && parentOf(element);
  if (frame && !frame.matches('html,body') && /^(hidden|clip)$/.test(getComputedStyle(frame).overflow)) {
    const box = frame.getBoundingClientRect();
    if (right <= box.left || left >= box.right || bottom <= box.top || top >= box.bottom) return true;
  }
  return (right + scrollX <= 0 || bottom + scrollY <= 0) && isPastScrolling(element, right, bottom);
}

/** Whether a transform leaves a box with no area. */
const isFlat = ({ a, b, c, d }: DOMMatrix) => Math.abs(a * d - b * c) < 1e-5;

/** Whether a `clip-path` leaves nothing: opposite insets that meet, a dot, or a polygon along one edge. */
function clipsAll(path: string): boolean {
  const [, shape, sizes = ''] = /^(inset|polygon)\(([^()]*?)(?: round .*)?\)/.exec(path) ?? [];
  if (shape === 'polygon') {
    const points = sizes.split(', ').map((point) => point.replace(/\b0(px|%)/g, '0').split(' '));
    return [0, 1].some((axis) => points.every((point) => point[axis] === points[0]![axis]));
  }
  const shares = sizes.split(' ').map((size) => (size.endsWith('%') ? parseFloat(size) : 0));
  const [top = 0, right = top, bottom = top, left = right] = shares;
  return top + bottom >= 100 || left + right >= 100 || /^(circle|ellipse)\(0[p%)]/.test(path);
}

/** Whether an unseen element is of the usual kind for screen readers, which may name a control and nothing else. */
export function isSpokenOnly(element: Element, style: CSSStyleDeclaration): boolean {
  const { width, height } = element.getBoundingClientRect();
  const shrunk = (width <= 1 && height <= 1) || style.getPropertyValue('clip').startsWith('rect');
  return style.position === 'absolute' && style.opacity !== '0' && shrunk;
}

/** Whether a box above or left of the window is beyond where any scrolling leads. */
function isPastScrolling(element: Element, right: number, bottom: number): boolean {
  for (let at = parentOf(element); at; at = parentOf(at)) {
    // A reversed or right-to-left box scrolls the other way.
    const { direction, flexDirection, overflow } = getComputedStyle(at);
    const scrolls = at === document.documentElement || /auto|scroll/.test(overflow);
    right += at.scrollLeft + (scrolls && direction === 'rtl' ? at.scrollWidth - at.clientWidth : 0);
    bottom += at.scrollTop + (scrolls && flexDirection === 'column-reverse' ? at.scrollHeight - at.clientHeight : 0);
  }
  return right <= 0 || bottom <= 0;
}

/** Whether text directly in an element of this style can be seen. */
export function showsText(style: CSSStyleDeclaration): boolean {
  return (
    style.visibility === 'visible' &&
    parseFloat(style.fontSize) > 1 &&
    !(parseFloat(style.textIndent) < -900) &&
    !isMasked(style) &&
    (!/^rgba\(.*, 0\)$|\/ 0\)$/.test(style.webkitTextFillColor) || style.backgroundClip === 'text')
  );
}

/** Whether the agent may know of an element that was reached other than from above. `spoken` allows one for screen readers. */
export function isExposed(element: Element, spoken = false): boolean {
  if (!element.isConnected) return false;
  for (const at of lineOf(element)) {
    const style = getComputedStyle(at);
    if (
      conceals(at, style) ||
      (isUnseen(at, style) && !(spoken && isSpokenOnly(at, style))) ||
      (at === element && style.visibility !== 'visible')
    )
      return false;
    // This covers a closed <details>, and a child that its host gives no slot.
    if (style.display !== 'contents' && !at.matches('option,optgroup') && !at.checkVisibility()) return false;
  }
  return true;
}

/** A URL as the agent sees it: short where it is the site's own, and without what looks like a credential. */
export function showUrl(href: string): string {
  const url = URL.parse(href, document.baseURI);
  if (!url || !/^(https?|mailto|tel):/.test(url.protocol)) return '';
  url.username = url.password = '';
  const shown = url.origin === location.origin ? url.href.slice(url.origin.length) : url.href;
  // A parameter may hold another URL, such as the one to return to.
  return shown.replace(
    /((?:[?&#;]|%3F|%26|%23)[^=&#?;]{0,60}?(?:token|key|pass|pwd|secret|code|auth|session|sig|card|cv[vc]|jwt|otp|credential)[^=&#]{0,60}?(?:=|%3D))[^&#]*/gi,
    '$1…',
  );
}
