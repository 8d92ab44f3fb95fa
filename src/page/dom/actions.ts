import {
  destinationOf,
  isChecked,
  isDisabled,
  isEditor,
  listOptions,
  optionsOf,
  textIn,
  tidy,
  valueOf,
} from './describe.js';
import { holdsSealed, isExposed, isSealed, isSecret, lineOf } from './privacy.js';
import { resolve, type Target } from './references.js';

/** An action that has been found possible. Making one changes nothing, and throws what is wrong. */
export interface Action {
  /** What it would do, for the user. */
  words: string;
  element?: Element;
  /** Does it. May give a function that says, once the page has settled, how it went. */
  perform(): void | (() => string);
}

const BUBBLING = { bubbles: true, cancelable: true, composed: true };
const NOUNS: Record<string, string> = { textbox: 'field', searchbox: 'field', select: 'list', clickable: 'element' };
const quote = (text: string, most = 120) => `“${tidy(text, most)}”`;

function phrase({ role, name, row }: Target): string {
  const noun = NOUNS[role] ?? role;
  const around = row && isExposed(row) ? textIn(row, 80) : '';
  return (
    (name ? `the ${noun} ${quote(name)}` : `an unnamed ${noun}`) +
    (around && around !== name ? ` in ${quote(around)}` : '')
  );
}

/** A control that a user could act on now. */
function usable(ref: string): Target {
  const target = resolve(ref);
  const line = lineOf(target.element);
  if (isDisabled(target.element)) throw new Error(`It is disabled: ${phrase(target)}.`);
  if (document.querySelector('dialog:modal') && !line.some((each) => each.matches('dialog:modal')))
    throw new Error('A dialog is open in front of it. Deal with that first.');
  return target;
}

/** Throws if a click would pass on to something that the agent may not touch: through a label, a form or a command. */
function checkReach(element: Element): void {
  for (const each of lineOf(element)) {
    const { form, popoverTargetElement, commandForElement } = each as Partial<
      HTMLButtonElement & { commandForElement: Element }
    >;
    const control = each instanceof HTMLLabelElement && each.control;
    if (
      (control && (!isExposed(control) || isSecret(control))) ||
      [form, popoverTargetElement, commandForElement].some((other) => other instanceof Element && isSealed(other))
    )
      throw new Error('It works a private part of the page, which only the user can do.');
  }
}

/** Clicks as a mouse would. */
export function click({ ref }: { ref: string }): Action {
  const target = usable(ref);
  const { element, role } = target;
  if (element.matches('input[type=file],input[type=color]')) throw new Error('Only the user can open a picker.');
  if (element instanceof HTMLSelectElement) throw new Error('Use page_select for a list.');
  checkReach(element);
  const to = destinationOf(element);
  const checked = /^(checkbox|switch)$/.test(role) ? isChecked(element) : undefined;
  const verb = to ? 'Follow' : checked === undefined ? 'Click' : checked ? 'Turn off' : 'Turn on';
  const leaves = to.startsWith('http') ? ', which leaves this site' : '';
  return {
    words: `${verb} ${phrase(target)}${to && ` to ${tidy(to, 200)}${leaves}`}.`,
    element,
    perform() {
      const { x, y, width, height } = element.getBoundingClientRect();
      const at = { ...BUBBLING, view: window, detail: 1, clientX: x + width / 2, clientY: y + height / 2 };
      const pointer = { ...at, pointerType: 'mouse', isPrimary: true, pointerId: 1 };
      element.dispatchEvent(new PointerEvent('pointerdown', { ...pointer, buttons: 1 }));
      if (element.dispatchEvent(new MouseEvent('mousedown', { ...at, buttons: 1 })))
        element.focus({ preventScroll: true });
      element.dispatchEvent(new PointerEvent('pointerup', pointer));
      element.dispatchEvent(new MouseEvent('mouseup', at));
      element.dispatchEvent(new PointerEvent('click', pointer));
      return () =>
        to && element.matches('[target=_blank i]')
          ? 'It opens in a new tab, if the browser allows that. You cannot read other tabs.'
          : checked !== undefined && isChecked(element) === checked
            ? 'Its state did not change.'
            : '';
    },
  };
}

/** Replaces the text of a field or an editor. */
export function type({ ref, text, submit }: { ref: string; text: string; submit?: boolean }): Action {
  const target = usable(ref);
  const { element, role } = target;
  const editor = isEditor(element);
  const field = element as HTMLInputElement;
  if (!editor) checkField(field, text);
  else if (holdsSealed(element)) throw new Error('It holds something private, so only the user can change it.');
  const form = submit && element instanceof HTMLInputElement ? element.form : null;
  // A field named "elements" or "requestSubmit" hides the form's own member.
  const buttons = form ? (element.getRootNode() as Document).querySelectorAll<HTMLButtonElement>('button,input') : [];
  const sender = [...buttons].find((each) => each.form === form && /^(submit|image)$/.test(each.type));
  if (submit) checkReach(element);
  if (sender && isSealed(sender)) throw new Error('Only the user can send this form.');

  return {
    words: `${text ? `Type ${quote(text)} into` : 'Clear'} ${phrase(target)}${submit ? ' and press Enter' : ''}.`,
    element,
    perform() {
      element.focus({ preventScroll: true });
      if (editor) {
        // The command goes to whatever has the focus.
        if (!element.matches(':focus')) throw new Error('It would not take the focus, so nothing was typed.');
        getSelection()!.selectAllChildren(element);
        document.execCommand(text ? 'insertText' : 'delete', false, text);
      } else {
        // React watches the element's own `value`, and ignores an event after a change that it saw being made.
        const { prototype } = element instanceof HTMLInputElement ? HTMLInputElement : HTMLTextAreaElement;
        Reflect.set(prototype, 'value', text, element);
        element.dispatchEvent(new InputEvent('input', { ...BUBBLING, inputType: 'insertText', data: text }));
        element.dispatchEvent(new Event('change', { bubbles: true }));
      }
      // A framework may take in the text only after this task.
      if (submit) setTimeout(() => pressEnter(element, form, sender));
      return () => {
        const now = submit || isSecret(element) || !isExposed(element) ? text : valueOf(element, role);
        return tidy(now, 200) === tidy(text, 200) ? '' : `The page changed it to ${JSON.stringify(now)}.`;
      };
    },
  };
}

function checkField(field: HTMLInputElement, text: string): void {
  if (!field.matches('textarea,input') || /^(checkbox|radio|submit|button|reset|image|file)$/.test(field.type))
    throw new Error('It is not a text field.');
  if (field.readOnly) throw new Error('It is read-only.');
  if (field.maxLength >= 0 && text.length > field.maxLength)
    throw new Error(`It takes at most ${field.maxLength} characters.`);
  const probe = field.cloneNode() as HTMLInputElement;
  probe.value = text;
  if (text.trim() && !probe.value)
    throw new Error(`It takes a ${field.type} in HTML's format, such as 1.5, 2030-01-31 or 13:45.`);
}

function pressEnter(element: Element, form: HTMLFormElement | null, sender?: HTMLButtonElement): void {
  const key = { ...BUBBLING, key: 'Enter', code: 'Enter', keyCode: 13, which: 13 };
  const taken = ['keydown', 'keypress'].some(
    (name) => !element.dispatchEvent(new KeyboardEvent(name, { ...key, charCode: name === 'keypress' ? 13 : 0 })),
  );
  element.dispatchEvent(new KeyboardEvent('keyup', key));
  if (taken || !form) return;
  if (sender) sender.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
}

/** Chooses an option of a `<select>`. */
export function select({ ref, option: wanted }: { ref: string; option: string }): Action {
  const target = usable(ref);
  const { element } = target;
  if (!(element instanceof HTMLSelectElement)) throw new Error('It is not a select. Click it, then click an option.');
  const options = optionsOf(element).filter((option) => !isDisabled(option));
  const loosely = (text: string) => tidy(text).toLowerCase();
  const option =
    options.find(({ label }) => tidy(label, 120) === wanted) ??
    options.find(({ label, value }) => value === wanted || loosely(label) === loosely(wanted));
  if (!option) throw new Error(`It has no such option to choose. It has ${listOptions(options, 300)}.`);
  const on = !(element.multiple && option.selected);
  return {
    words: `${on ? 'Choose' : 'Deselect'} ${quote(option.label)} in ${phrase(target)}.`,
    element,
    perform() {
      element.focus({ preventScroll: true });
      option.selected = on;
      for (const name of ['input', 'change'])
        element.dispatchEvent(new Event(name, { bubbles: true, composed: name === 'input' }));
      return () => (option.selected === on ? '' : 'The page changed it back.');
    },
  };
}

/** Scrolls to a control, or scrolls the page or the area that a control is in. */
export function scroll({ ref, to }: { ref?: string; to?: string }): Action {
  const target = ref ? resolve(ref) : undefined;
  if (!to) {
    if (!target) throw new Error('Give ref, to, or both.');
    const { element } = target;
    return {
      words: `Scroll to ${phrase(target)}.`,
      element,
      perform: () => element.scrollIntoView({ block: 'center', behavior: 'instant' }),
    };
  }
  const page = document.scrollingElement!;
  const overflows = (box: Element) => box.scrollHeight > box.clientHeight + 1;
  // Many apps keep the document still and scroll a box that fills it.
  const start =
    target?.element ??
    (overflows(page)
      ? undefined
      : document.elementsFromPoint(innerWidth / 2, innerHeight / 2).find((each) => isExposed(each)));
  const box =
    (start && lineOf(start).find((each) => /auto|scroll/.test(getComputedStyle(each).overflowY) && overflows(each))) ??
    page;
  const whole = to === 'top' || to === 'bottom';
  return {
    words: `Scroll ${target ? `the area with ${phrase(target)}` : 'the page'} ${whole ? `to the ${to}` : to}.`,
    element: target && box !== page ? box : undefined,
    perform() {
      const before = box.scrollTop;
      const distance = whole ? box.scrollHeight : box.clientHeight * 0.9;
      box.scrollBy({ top: to === 'up' || to === 'top' ? -distance : distance, behavior: 'instant' });
      const moved = box.scrollTop !== before;
      return () => (moved ? '' : 'It was at that end already.');
    },
  };
}
