import { destinationOf, isChecked, nameOf, roleOf } from './describe.js';
import { forgetLabels, isExposed, isSecret, lineOf, parentOf } from './privacy.js';

/** A control as the outline showed it. */
export interface Target {
  element: HTMLElement;
  role: string;
  name: string;
  /** The row or card that tells it from others like it. */
  row?: Element;
}

interface Issued {
  element: WeakRef<HTMLElement>;
  row?: WeakRef<Element>;
  signature: string;
}

const ROWS = 'tr,li,[role=row],[role=listitem],[role=alertdialog]';
/** A box with more text than this is a part of the layout, and not a row. */
const ROW_CHARS = 1000;

/** Sets this document's references apart from those of any that the conversation saw before. */
const prefix = Array.from(crypto.getRandomValues(new Uint8Array(3)), (byte) =>
  String.fromCharCode(97 + (byte % 26)),
).join('');
const issued = new Map<string, Issued>();
const latest = new WeakMap<Element, string>();
const collected = new FinalizationRegistry<string>((ref) => issued.delete(ref));
let count = 0;

/** All that says what acting on a control means. Frameworks reuse an element for another row, and for another route. */
function signatureOf({ element, role, name, row }: Target): string {
  const leads = destinationOf(element) && element.getAttribute('href');
  const { type, form } = element as Partial<HTMLInputElement>;
  // A fragment that names an element is a place on this page, and any other may be a route.
  const route = document.getElementById(location.hash.slice(1)) ? '' : location.hash;
  const place = leads
    ? URL.parse(leads, document.baseURI)?.href
    : role.endsWith('box')
      ? location.pathname + route
      : location.pathname + location.search + route;
  const sends = [
    form?.getAttribute('action'),
    element.getAttribute('formaction'),
    role === 'button' && element.getAttribute('value'),
  ];
  return JSON.stringify([role, name, type, place, sends, isChecked(element), row?.textContent]);
}

/** The reference of a control. It stays the same while the control does, and is never used for anything else. */
export function referenceTo(target: Target): string {
  const { element, row } = target;
  const signature = signatureOf(target);
  const earlier = latest.get(element) ?? '';
  if (issued.get(earlier)?.signature === signature && issued.get(earlier)!.row?.deref() === row) return earlier;
  issued.delete(earlier);
  const ref = prefix + ++count;
  issued.set(ref, { element: new WeakRef(element), row: row && new WeakRef(row), signature });
  latest.set(element, ref);
  collected.register(element, ref);
  return ref;
}

/** The control that a reference stands for. Throws if it is gone, hidden, private or no longer what the outline showed. */
export function resolve(ref: string): Target {
  forgetLabels();
  const found = issued.get(ref.replace(/^\[|\]$/g, ''));
  const element = found?.element.deref();
  if (element && isExposed(element) && !isSecret(element)) {
    const role = roleOf(element) || 'clickable';
    const row = found!.row?.deref();
    const target = { element, role, name: nameOf(element, role), row };
    if ((!row || lineOf(element).includes(row)) && signatureOf(target) === found!.signature) return target;
  }
  throw new Error(
    `The reference ${JSON.stringify(ref.slice(0, 40))} is stale: that element has changed or is not on the page now, so nothing was done. Use page_read for current references.`,
  );
}

/** Gives a function that finds the row of one of `controls`: a marked one, or else the repeated box that only it is in. */
export function rowFinder(controls: Target[]): (target: Target) => Element | undefined {
  const keyOf = ({ role, name }: Target) => `${role} ${name}`;
  const groups = Map.groupBy(controls, keyOf);
  const shared = new Map<string, Set<Element>>();
  const small = new Map<Element, boolean>();

  /** The elements that hold more than one of a group. */
  function sharedBy(key: string): Set<Element> {
    if (shared.has(key)) return shared.get(key)!;
    const [once, twice] = [new Set<Element>(), new Set<Element>()];
    for (const { element } of groups.get(key)!)
      for (let at = parentOf(element); at && !twice.has(at); at = parentOf(at)) (once.has(at) ? twice : once).add(at);
    shared.set(key, twice);
    return twice;
  }

  function repeatedBox(target: Target, ancestors: Element[]): Element | undefined {
    if (groups.get(keyOf(target))!.length < 2) return undefined;
    const holders = sharedBy(keyOf(target));
    const box = ancestors.findLast((ancestor) => !holders.has(ancestor));
    const alike = [box?.previousElementSibling, box?.nextElementSibling].some(
      (other) => other?.localName === box?.localName,
    );
    return alike ? box : undefined;
  }

  return (target) => {
    if (destinationOf(target.element)) return undefined;
    const ancestors = lineOf(target.element).slice(1);
    const row = ancestors.find((ancestor) => ancestor.matches(ROWS)) ?? repeatedBox(target, ancestors);
    if (row && !small.has(row)) small.set(row, row.textContent.length <= ROW_CHARS);
    return row && small.get(row) ? row : undefined;
  };
}
