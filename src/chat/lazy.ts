import type { CSSResult } from 'lit';

const CHUNKS = {
  activity: () => import('./activity/index.js'),
  panels: () => import('./panels/index.js'),
  commands: () => import('./extras/commands.js'),
  csv: () => import('./extras/csv.js'),
  diff: () => import('./extras/diff.js'),
  entities: () => import('./extras/entities.js'),
  highlight: () => import('./extras/highlight.js'),
  ko: () => import('./extras/ko.js'),
  revise: () => import('./extras/revise.js'),
};

type Name = keyof typeof CHUNKS;
type Chunks = { [Each in Name]?: Awaited<ReturnType<(typeof CHUNKS)[Each]>> };

/** The parts of the chat that load on first need. */
export class Lazy {
  /** How many are on their way. */
  pending = 0;
  readonly failed = new Set<Name>();
  readonly #loaded: Chunks = {};
  readonly #asked = new Map<Name, Promise<void>>();
  readonly #settled: (styles?: CSSResult[]) => void;

  /** `settled` is called when a part has loaded or failed, with the styles that it brings. */
  constructor(settled: (styles?: CSSResult[]) => void) {
    this.#settled = settled;
  }

  /** The part if it is here. If not, it starts to load. */
  get<Each extends Name>(name: Each): Chunks[Each] {
    if (!this.#asked.has(name)) this.#asked.set(name, this.#fetch(name));
    return this.#loaded[name];
  }

  /** The part, or nothing if it could not be loaded. */
  async load<Each extends Name>(name: Each): Promise<Chunks[Each]> {
    this.get(name);
    await this.#asked.get(name);
    return this.#loaded[name];
  }

  /** Lets the parts that failed be asked for again. */
  retry(): void {
    for (const name of this.failed) this.#asked.delete(name);
    this.failed.clear();
    this.#settled();
  }

  async #fetch(name: Name): Promise<void> {
    this.pending++;
    const chunk = await CHUNKS[name]().catch(() => void this.failed.add(name));
    Object.assign(this.#loaded, { [name]: chunk });
    this.pending--;
    this.#settled(chunk && 'styles' in chunk ? chunk.styles : undefined);
  }
}
