// What the agent may not see. Every read of the page and every action goes by these.

const SEALED = '[data-deeptab-private],deeptab-chat,deeptab-launcher';
const CONCEALING = `${SEALED},[aria-hidden=true i],[inert],script,style,noscript,template,title,desc,defs,symbol,metadata`;
const SECRET_AUTOCOMPLETE = /(^|\s)(cc-|(current|new)-password|one-time-code)/i;
const SECRET_WORDS =
  /\b(pass ?(word|wd|code|phrase)|pwd|pin(?! ?code)|otp|(one time|security|verification) code|cvv|cvc|csc|iban|(credit|debit|payment) ?card|card ?(number|num|no|holder|expiry|exp|expiration|code|verification)|cc ?(number|num|no|exp|name)|name on card|exp(iry|iration)? (date|month|year)|expiry|mm yy(yy)?)\b|^card$/;

/** Fields that were secret when last seen, so that "show password" reveals nothing. */
const secrets = new WeakSet<Element>();
let labelIndex = new WeakMap<Node, Map<Element | null, HTMLLabelElement[]>>();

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
  if (!element.matches('input,textarea,select,[contenteditable],[role=textbox]')) return false;
  const { type = '', value = '' } = element as Partial<HTMLInputElement>;
  if (/^(checkbox|radio|submit|button|reset|image|hidden)$/.test(type)) return false;
  const names = [
    ...['name', 'id', 'placeholder', 'aria-label', 'title'].map((name) => element.getAttribute(name)),
    ...[...labelsOf(element), ...labelledBy(element)].map((label) => label.textContent),
  ];
  const secret =
    type === 'password' ||
    SECRET_AUTOCOMPLETE.test(element.getAttribute('autocomplete') ?? '') ||
    names.some((name) => name && SECRET_WORDS.test(wordsOf(name))) ||
    isCardNumber(value) ||
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  if (secret) secrets.add(element);
  return secret;
}

/** Makes `labelsOf` look at the page again. Each reading and each action starts with it. */
export function forgetLabels(): void {
  labelIndex = new WeakMap();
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

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim();
}

/** 13 to 19 digits that start as a payment card's do and pass the Luhn check. */
function isCardNumber(value: string): boolean {
  const digits = value.length < 40 ? value.replace(/[\s-]/g, '') : '';
  if (!/^[2-6]\d{12,18}$/.test(digits)) return false;
  const doubled = Array.from(digits, (digit, at) => Number(digit) * ((digits.length - at) % 2 ? 1 : 2));
  return doubled.reduce((sum, each) => sum + (each > 9 ? each - 9 : each), 0) % 10 === 0;
}

/** Whether the element keeps itself and all that is in it from the agent. Its ancestors are not looked at. */
export function conceals(element: Element, { display, contentVisibility }: CSSStyleDeclaration): boolean {
  return !display || display === 'none' || contentVisibility === 'hidden' || element.matches(CONCEALING);
}

/** Whether the element is drawn so that nobody sees it: clear, clipped away or off the page. */
export function isUnseen(element: Element, style: CSSStyleDeclaration): boolean {
  // A styled checkbox is often an unseen one under a label that is seen.
  if (style.display === 'contents' || element.matches('html,body,option,optgroup,[type=checkbox],[type=radio]'))
    return false;
  const { position, transform, overflow } = style;
  if (style.opacity === '0' || /^(inset\((50|100)%|circle\(0[p%)])/.test(style.clipPath)) return true;
  if (style.filter.includes('opacity(0)') || style.scale === '0' || transform.startsWith('matrix(0, 0, 0, 0,'))
    return true;
  const placed = position !== 'static';
  if (placed && /^rect\(([01]px,? ?){4}\)$/.test(style.getPropertyValue('clip'))) return true;
  const clips = overflow !== 'visible';
  if (!clips && !placed && transform === 'none' && !style.margin.includes('-')) return false;
  const { width, height, right, bottom, left, top } = element.getBoundingClientRect();
  if (clips && ((style.overflowX !== 'visible' && width <= 1) || (style.overflowY !== 'visible' && height <= 1)))
    return true;
  if (!width || !height) return false;
  if (position === 'fixed') return right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
  // A drawer or a slide waits outside a box that cuts it off. The body does that only to hold the page still.
  const frame =
    position === 'absolute' ? (element as HTMLElement).offsetParent : transform !== 'none' && parentOf(element);
  if (frame && !frame.matches('html,body') && /^(hidden|clip)$/.test(getComputedStyle(frame).overflow)) {
    const box = frame.getBoundingClientRect();
    if (right <= box.left || left >= box.right || bottom <= box.top || top >= box.bottom) return true;
  }
  return (right + scrollX <= 0 || bottom + scrollY <= 0) && isPastScrolling(element, right, bottom);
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
    (!/^rgba\(.*, 0\)$|\/ 0\)$/.test(style.color) || style.backgroundClip === 'text')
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
  return shown.replace(
    /([?&#][^=&#]*(?:token|key|pass|pwd|secret|code|auth|session|sig|card|cv[vc])[^=&#]*=)[^&#]*/gi,
    '$1…',
  );
}
