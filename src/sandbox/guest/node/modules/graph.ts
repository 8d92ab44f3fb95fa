import { IMPORT, type Esm, type Link } from './esm.js';
import { evaluate } from './syntax.js';

/** A module's exports by name, as `import * as` gives them. */
export type Namespace = Record<string, unknown>;
type Getters = Record<string, () => unknown>;

/** Something that can be imported. */
export interface Importable {
  readonly namespace: Namespace;
  /** Runs it once. Returns a promise only if there is a top-level `await` to wait for. */
  run(ancestors?: Set<Importable>): Promise<void> | undefined;
  /** Whether an export has its final value. */
  settled(name: string): boolean;
  /** Whether it has an export, if that is known before it runs. */
  provides(name: string): boolean;
}

const emptyNamespace = () => Object.create(null, { [Symbol.toStringTag]: { value: 'Module' } }) as Namespace;

/** A CommonJS, JSON or built-in module as ESM sees it. */
export function foreign(load: () => unknown, named: boolean): Importable {
  let namespace: Namespace | undefined;
  const make = () => {
    const exports = load() as Namespace;
    const made = emptyNamespace();
    if (named && Object(exports) === exports)
      for (const name of Object.keys(exports))
        Object.defineProperty(made, name, { get: () => exports[name], enumerable: true, configurable: true });
    return Object.defineProperty(made, 'default', { value: exports, enumerable: true });
  };
  return {
    get namespace() {
      return (namespace ??= make());
    },
    run: () => void (namespace ??= make()),
    settled: () => true,
    provides: (name) => name in (namespace ??= make()),
  };
}

interface Surroundings {
  url: string;
  /** Variables that the module sees, unless it declares its own. */
  scope: Record<string, unknown>;
  find: (specifier: string) => Importable;
}

/** An ES module. It runs as a function, after its dependencies. */
export class EsModule implements Importable {
  readonly namespace = emptyNamespace();
  readonly #esm: Esm;
  readonly #around: Surroundings;
  readonly #sources = new Map<string, Importable>();
  #getters: Getters | undefined;
  #outcome: { pending?: Promise<void> } | { error: unknown } | undefined;
  #done = false;

  constructor(esm: Esm, around: Surroundings) {
    this.#esm = esm;
    this.#around = around;
    for (const [name] of esm.exports.toSorted(([a], [b]) => (a < b ? -1 : 1))) {
      this.#expose(name, () => {
        if (!this.#getters) throw new ReferenceError(`Cannot access '${name}' before initialization`);
        return this.#getters[name]!();
      });
    }
    for (const link of esm.reexports) this.#expose(link.name, () => this.#read(link));
  }

  /** Finds the whole graph, so that a missing module fails before anything has run. */
  link(seen = new Set<Importable>()): this {
    if (seen.has(this) || this.#outcome) return this;
    seen.add(this);
    for (const specifier of this.#esm.requests) {
      const source = this.#around.find(specifier);
      this.#sources.set(specifier, source instanceof EsModule ? source.link(seen) : source);
    }
    return this;
  }

  provides(name: string): boolean {
    // In a cycle, what `export *` brings is not known yet.
    return name in this.namespace || (!this.#getters && this.#esm.stars.length > 0);
  }

  settled(name: string): boolean {
    if (!this.#done) return false;
    const { exports, imports, reexports, constants, stars } = this.#esm;
    const local = exports.find(([exported]) => exported === name)?.[1];
    if (local && constants.has(local)) return true;
    const link = local ? imports.find((link) => link.name === local) : reexports.find((link) => link.name === name);
    if (link) return this.#isSettled(link);
    return (
      !local &&
      stars.map((from) => this.#sources.get(from)!).some((source) => source.provides(name) && source.settled(name))
    );
  }

  run(ancestors = new Set<Importable>()): Promise<void> | undefined {
    if (ancestors.has(this)) return undefined;
    if (!this.#outcome) {
      this.#outcome = {};
      try {
        ancestors.add(this);
        const waits = [...this.#sources.values()].flatMap((source) => source.run(ancestors) ?? []);
        this.#outcome = {
          pending: waits.length > 0 ? Promise.all(waits).then(() => this.#execute()) : this.#execute(),
        };
      } catch (error) {
        this.#outcome = { error };
      } finally {
        ancestors.delete(this);
      }
    }
    if ('error' in this.#outcome) throw this.#outcome.error;
    return this.#done ? undefined : this.#outcome.pending;
  }

  #expose(name: string, get: () => unknown): void {
    Object.defineProperty(this.namespace, name, { get, enumerable: true, configurable: true });
  }

  #read({ from, imported }: Link): unknown {
    const { namespace } = this.#sources.get(from)!;
    return imported === '*' ? namespace : namespace[imported];
  }

  #isSettled({ from, imported }: Link): boolean {
    return imported === '*' || this.#sources.get(from)!.settled(imported);
  }

  #execute(): Promise<void> | undefined {
    const { imports, reexports, stars, exports, body, awaits } = this.#esm;
    for (const { from, imported } of [...imports, ...reexports]) {
      if (imported !== '*' && !this.#sources.get(from)!.provides(imported))
        throw new SyntaxError(
          `The requested module '${from}' does not provide an export named '${imported}' (in ${this.#around.url})`,
        );
    }
    for (const from of stars) {
      for (const name of Object.keys(this.#sources.get(from)!.namespace))
        if (name !== 'default' && !(name in this.namespace))
          this.#expose(name, () => this.#read({ from, imported: name, name }));
    }

    // `with` keeps a binding live, but slows every global in its reach, so it holds only what can still change.
    const fixed = { ...this.#around.scope };
    const live = Object.create(null) as Namespace;
    for (const link of imports) {
      if (this.#isSettled(link)) fixed[link.name] = this.#read(link);
      else Object.defineProperty(live, link.name, { get: () => this.#read(link), enumerable: true });
    }
    const getters = exports.map(([name, local]) => `[${JSON.stringify(name)}]:()=>${local}`).join();
    const scope = `const{${Object.keys(fixed).join()}}=arguments[0];${Object.keys(live).length > 0 ? 'with(arguments[1])' : ''}`;
    const head = `(function(){${scope}return ${awaits ? 'async ' : ''}function(${IMPORT}$){'use strict';${IMPORT}$({${getters}});`;
    type Compiled = (fixed: object, live: object) => (share: (getters: Getters) => void) => Promise<void> | undefined;
    const main = (evaluate(`${head}${body}\n}})`, this.#around.url) as Compiled)(fixed, live);
    const running = main((shared) => (this.#getters = shared));
    if (running) return running.then(() => this.#finish());
    this.#finish();
    return undefined;
  }

  #finish(): void {
    this.#done = true;
    // Plain values print as a real namespace's do.
    for (const name of Object.keys(this.namespace))
      if (this.settled(name)) Object.defineProperty(this.namespace, name, { value: this.namespace[name] });
  }
}
