import type { LateTools } from '../../agent/session.js';
import type { Tool } from '../../agent/tool.js';
import type { Briefing, FactChanges } from '../../agent/topic.js';
import { head } from '../../protocol/text.js';
import type { Late } from './adopt.js';
import type { Toolbox } from './toolbox.js';

/** What an agent has apart from the tools that come and go. */
export interface Fixed {
  tools: Map<string, Tool>;
  /** Which of them are the site's. */
  declared: string[];
  inherits: (name: string) => boolean;
}

/** Tools that are declared or left out together. */
export interface Source {
  tools: Late[];
  server?: string;
}

type Found = Late & { server?: string };

/** A source with more tools than this is searched, however short they are. */
const MOST_DECLARED = 40;
const RESULTS = 8;
/** The most characters of definitions in one notice or search result, and for one skill. */
const NEWS_CHARS = 6000;
const SKILL_CHARS = 30_000;
const MOST_NAMED = 30;
const HOW = 'Call them with call_tool';

/** One agent's tools at one moment. A change makes a new view. */
export class View implements LateTools {
  readonly tools: Map<string, Tool>;
  readonly declared: string[];
  readonly #box: Toolbox;
  readonly #fixed: Fixed;
  readonly #late = new Map<string, Found>();
  readonly #gone: string[] = [];
  #index?: (query: string) => { late: Found }[];

  constructor(box: Toolbox, fixed: Fixed, sources: Source[], removed: string[]) {
    this.#box = box;
    this.#fixed = fixed;
    const gone = removed.filter((name) => fixed.declared.includes(name) && fixed.inherits(name));
    this.tools = new Map([...fixed.tools].filter(([name]) => !gone.includes(name)));
    this.declared = fixed.declared.filter((name) => !gone.includes(name));
    const reaches = this.tools.has('call_tool');
    // Without both of these the model can only know a tool that is declared.
    const finds = reaches && this.tools.has('search_tools');
    let room = box.limits.toolChars;
    for (const { tools, server } of sources) {
      const mine = tools.filter(({ tool: { spec } }) => fixed.inherits(spec.name) && !this.tools.has(spec.name));
      const size = mine.reduce((sum, { definition }) => sum + definition.length, 0);
      const listed = !finds || (mine.length <= MOST_DECLARED && size <= room);
      if (listed) room -= size;
      for (const late of mine) {
        const { name } = late.tool.spec;
        const declared = listed && late.declarable;
        this.tools.set(name, declared ? late.tool : { ...late.tool, unlisted: true });
        if (reaches || declared) this.#late.set(name, { ...late, server });
        // With no call_tool, only a new epoch can bring it to the model.
        if (!reaches && declared) this.declared.push(name);
      }
    }
    for (const name of gone) if (!this.tools.has(name)) this.#gone.push(name);
  }

  /** The model is told of each tool that comes, changes or goes. */
  async brief(): Promise<Briefing> {
    await this.#box.started;
    void this.#box.connect(0);
    return this.#current().#briefing();
  }

  async search(query: string): Promise<string> {
    const [{ indexEntries }] = await Promise.all([this.#box.parts.search(), this.#box.connect()]);
    const view = this.#current();
    const all = [...view.#late.values()];
    view.#index ??= indexEntries(
      all.map((late) => {
        const { name, description, input_schema: schema } = late.tool.spec;
        const parameters = Object.keys(schema.properties ?? {}).join(' ');
        const words = `${late.server ?? ''} ${late.ownName} ${late.ownName.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')}`;
        return { late, meta: { name: words, description: `${description} ${parameters} ${late.server ? '' : name}` } };
      }),
    );
    const exact = view.#named(query).filter(({ tool }) => query.includes(tool.spec.name));
    const matches = [...new Set([...exact, ...view.#index(query).map(({ late }) => late)])];
    const shown = matches.slice(0, Math.max(RESULTS, exact.length));
    const lines = shown.length
      ? [`${HOW}.`, define(shown, exact.length ? SKILL_CHARS : NEWS_CHARS * 2)]
      : [
          all.length
            ? `No tool matches. Try other words. Among the tools are: ${list(all.map(nameOf))}.`
            : 'No tool matches.',
        ];
    if (matches.length > shown.length) lines.push(`${matches.length - shown.length} more match less well.`);
    return [...lines, ...this.#box.troubles()].join('\n');
  }

  async include(names: string): Promise<string> {
    if (!this.tools.has('call_tool')) return '';
    if (!this.#named(names).length) await this.#box.connect();
    const found = this.#current().#named(names);
    return found.length ? `This skill uses these tools. ${HOW}.\n${define(found, SKILL_CHARS)}` : '';
  }

  expect(name: string): Promise<unknown> {
    return this.#box.connect(undefined, name);
  }

  #current(): View {
    return this.#box.view(this.#fixed);
  }

  /** The tools that a list names: in full, as their server does, by that server's name, or by a start that ends in `*`. */
  #named(list: string): Found[] {
    const names = new Set(head(list, 20_000).match(/[^\s,"'[\]]+/g));
    const starts = [...names].flatMap((name) => (name.endsWith('*') ? name.slice(0, -1) : []));
    return [...this.#late.values()].filter((late) =>
      [nameOf(late), late.ownName, late.server].some(
        (name) => name && (names.has(name) || starts.some((start) => name.startsWith(start))),
      ),
    );
  }

  #briefing(): Briefing {
    const prints = Array.from(this.#late, ([name, { print }]) => [name, print]);
    return {
      // A tool of createAgent is a fact only while it is gone.
      facts: Object.fromEntries([...prints, ...this.#gone.map((name) => [name, ''])]) as Record<string, string>,
      introduce: () => {
        const hidden = [...this.#late.values()].filter((late) => this.tools.get(nameOf(late))!.unlisted);
        return hidden.length ? `# More tools\nYou have more tools than are listed: ${summarise(hidden)}` : '';
      },
      announce: (changes) => this.#announce(changes),
    };
  }

  #announce({ added, changed, removed }: FactChanges): string {
    const all = [...added, ...changed, ...removed];
    const come = all.flatMap((name) => this.#late.get(name) ?? []);
    const gone = all.filter((name) => !this.tools.has(name));
    const back = removed.filter((name) => this.tools.has(name));
    if (come.length && !this.tools.has('call_tool')) return 'Your tools have changed.';
    const size = come.reduce((sum, { definition }) => sum + definition.length, 0);
    return [
      come.length &&
        (come.length <= MOST_NAMED && size <= NEWS_CHARS
          ? `These tools are new or have changed. ${HOW}.\n${define(come, NEWS_CHARS)}`
          : `Tools are new or have changed: ${summarise(come)}`),
      back.length && `These tools are as first declared again: ${list(back)}.`,
      gone.length && `These tools are unavailable now: ${list(gone)}.`,
    ]
      .filter(Boolean)
      .join('\n');
  }
}

const nameOf = ({ tool }: Late) => tool.spec.name;

function list(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Says what there is by source, with names only where they are few. */
function summarise(tools: Found[]): string {
  const sources = Array.from(
    Map.groupBy(tools, ({ server }) => (server === undefined ? 'this page' : `the server ${server}`)),
    ([source, some]) => `${some.length} of ${source}${some.length > MOST_NAMED ? '' : ` (${list(some.map(nameOf))})`}`,
  );
  return `${sources.join(', ')}. Before you say that something cannot be done, look for a tool with search_tools. ${HOW}.`;
}

/** The definitions that fit in `room`, the first always, and the names of the rest. */
function define(tools: Late[], room: number): string {
  const fitting = tools.filter(({ definition }, at) => (room -= definition.length) >= 0 || !at);
  const rest = tools.slice(fitting.length).map(nameOf);
  const lines = fitting.map(({ definition }) => definition);
  return [...lines, ...(rest.length ? [`search_tools describes these too: ${list(rest)}.`] : [])].join('\n');
}
