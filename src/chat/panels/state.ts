import { html, nothing } from 'lit';
import { messageOf } from '../../protocol/errors.js';
import { escapeCancels } from '../extras/forms.js';
import { wordsOf } from '../extras/words.js';
import { textButton } from '../icons.js';
import type { ChatStrings } from '../strings.js';
import type { View } from '../view.js';
import type { Visit } from '../visit.js';

/** How many rows a list shows at first, and adds at a time. */
const PAGE = 100;

interface Reading {
  changes: number;
  pending: boolean;
  value?: unknown;
  fault?: string;
}

/** What one page of a panel remembers while it is shown. */
export class Page {
  /** The row that is being renamed, or whose removal awaits a yes. */
  renaming?: string;
  confirming?: string;
  query = '';
  directory = '/workspace';
  showsSource = false;
  /** The memory as the visitor has changed it, and as it was when they began. */
  edit?: { text: string; from: string };
  /** How the last action went. */
  fault?: string;
  success?: string;
  limit = PAGE;

  readonly #visit: Visit;
  readonly #readings = new Map<string, Reading>();

  constructor(visit: Visit) {
    this.#visit = visit;
  }

  set(state: Partial<Page>): void {
    Object.assign(this, state);
    this.#visit.redraw();
  }

  /** Draws what `fetch` gives. It is fetched again when the agent's data changes, and the old value shows meanwhile. */
  read<Value>(key: string, fetch: () => Promise<Value>, draw: (value: Value) => unknown): unknown {
    const { changes } = this.#visit;
    const reading = this.#readings.get(key) ?? { changes: -1, pending: false };
    if (reading.changes !== changes && !reading.pending) {
      this.#readings.set(key, Object.assign(reading, { changes, pending: true }));
      void fetch()
        .then(
          (value) => ({ value, fault: undefined }),
          (error) => ({ fault: messageOf(error) }),
        )
        .then((outcome) => {
          Object.assign(reading, outcome, { pending: false });
          this.#visit.redraw();
        });
    }
    if (reading.fault) return html`<p class="fault" role="alert">${reading.fault}</p>`;
    return 'value' in reading ? draw(reading.value as Value) : nothing;
  }

  /** Does something for the visitor, shows why if it fails, and reads all again. */
  async act(action: () => Promise<unknown>): Promise<void> {
    this.set({ fault: undefined, success: undefined });
    try {
      await action();
      this.set({ renaming: undefined, confirming: undefined });
    } catch (error) {
      this.set({ fault: messageOf(error) });
    }
    this.#visit.set({ changes: this.#visit.changes + 1 });
  }
}

/** What a page of a panel draws with. */
export interface PageView extends View {
  strings: ChatStrings;
  page: Page;
}

const pages = new WeakMap<Visit, Map<string, Page>>();

/** The view of the page named `key`. All pages but it and `keep` are forgotten. */
export function pageView(view: View, key: string, keep?: string): PageView {
  const known = pages.get(view.visit) ?? new Map<string, Page>();
  // Unsaved memory waits for the visitor to come back.
  for (const [other, { edit }] of known) if (other !== key && other !== keep && !edit) known.delete(other);
  if (!known.has(key)) known.set(key, new Page(view.visit));
  pages.set(view.visit, known);
  return { ...view, strings: wordsOf(view), page: known.get(key)! };
}

/** A list that grows on request, or `empty` if it has no items. */
export function list<Item>({ page, strings }: PageView, items: Item[], empty: string, row: (item: Item) => unknown) {
  if (!items.length) return html`<p class="blank">${empty}</p>`;
  const more = () => page.set({ limit: page.limit + PAGE });
  return html`<ul class="rows">
      ${items.slice(0, page.limit).map(row)}
    </ul>
    ${items.length > page.limit ? textButton(strings.showMore, more, 'earlier') : nothing}`;
}

/** Asks before something that cannot be undone. The focus starts on Cancel. */
export function confirmation(
  { page, strings }: PageView,
  question: string,
  yes: string,
  action: () => Promise<unknown>,
) {
  const cancel = () => page.set({ confirming: undefined });
  return html`<div class="confirm" role="group" aria-label=${question} @keydown=${escapeCancels(cancel)}>
    <p>${question}</p>
    <div class="actions">
      <button class="text" part="button" data-focus @click=${cancel}>${strings.cancel}</button>
      ${textButton(yes, (event) => event.detail < 2 && page.act(action), 'danger')}
    </div>
  </div>`;
}

/** A field that narrows a list, once the list is long enough to need it. Gives the field and the items that match. */
export function searchable<Item>({ page, strings }: PageView, items: Item[], textOf: (item: Item) => string) {
  const query = page.query.toLowerCase();
  const typed = (event: Event) => page.set({ query: (event.target as HTMLInputElement).value });
  // prettier-ignore
  const field = html`<input class="entry" type="search" aria-label=${strings.search} placeholder=${strings.search} ?hidden=${items.length < 10 && !query} @input=${typed} />`;
  return { field, found: items.filter((item) => textOf(item).toLowerCase().includes(query)) };
}

/** A time of day for today, and else a date. */
export function when(time: number, { locale }: ChatStrings): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(locale, isToday ? { timeStyle: 'short' } : { dateStyle: 'medium' });
}
