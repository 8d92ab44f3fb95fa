import path from 'path-browserify';
import { transform } from 'sucrase';
import { decode } from '../../../../fs/bytes.js';
import type { Builtins } from '../builtins/index.js';
import { pathToFileURL } from '../builtins/url.js';
import type { Callback, Context } from '../context.js';
import { coded, wrongType } from '../errors.js';
import type { Options } from '../options.js';
import { IMPORT, rewriteModule, rewriteScript, type Esm } from './esm.js';
import { EsModule, foreign, type Importable, type Namespace } from './graph.js';
import { Resolver, TYPESCRIPT } from './resolve.js';
import { evaluate, located } from './syntax.js';

/** A module's `require`, which resolves from that module's file. */
export type Require = (specifier: string) => unknown;

interface Module {
  id: string;
  filename: string;
  path: string;
  exports: unknown;
  loaded: boolean;
  parent: Module | null | undefined;
  children: Module[];
  paths: string[];
  require: Require;
}

const SCRIPT_HEAD = `(function(exports,require,module,__filename,__dirname,${IMPORT}){`;
const ESM_SYNTAX = /^\s*(import\s*[\w{*'"]|export\s*[\w{*])|\bimport\.meta\b/m;

function stripTypes(source: string, file: string): string {
  try {
    const transforms = file.endsWith('x') ? (['typescript', 'jsx'] as const) : (['typescript'] as const);
    return transform(source, { transforms: [...transforms], disableESTransforms: true, production: true }).code;
  } catch (error) {
    throw located(error, file, source, 1);
  }
}

/** Loads and runs the modules of one process. */
export class Modules {
  readonly #context: Context;
  readonly #builtins: Builtins;
  readonly #typescript: boolean;
  readonly #resolver: Resolver;
  /** `require.cache`. */
  readonly #cache = Object.create(null) as Record<string, Module>;
  readonly #imported = new Map<string, Importable>();
  #main: Module | undefined;
  #mainFile: string | undefined;

  constructor(context: Context, builtins: Builtins, typescript: boolean) {
    this.#context = context;
    this.#builtins = builtins;
    this.#typescript = typescript;
    this.#resolver = new Resolver(context.disk);
  }

  runFile(script: string, checkOnly = false): Promise<void> | undefined {
    const file = (this.#mainFile = this.#resolver.complete(script));
    if (!file) throw coded('MODULE_NOT_FOUND', `Cannot find module '${script}'`);
    const code = this.#compileFile(file);
    if (checkOnly) return undefined;
    if (typeof code === 'function') return void this.#runScript(file, code, null);
    return this.#register(file, code).link().run();
  }

  /** Imports each file in turn. */
  async runAll(files: string[]): Promise<void> {
    for (const file of files) await this.#importer(file)(pathToFileURL(file));
  }

  /** Runs the program of `-e`, `-p` or standard input. It has the built-in modules as globals. */
  runSource(name: string, text: string, { inputType, print, check }: Options): Promise<void> | undefined {
    const file = path.resolve(name);
    const source = this.#typescript || inputType?.endsWith('typescript') ? stripTypes(text, name) : text;
    const code = this.#compile(source, name, inputType?.split('-')[0]);
    if (check) return undefined;
    for (const id of this.#builtins.names.filter((id) => !id.includes('/') && !(id in globalThis))) {
      const set = (value: unknown) => Object.defineProperty(globalThis, id, { value, writable: true });
      Object.defineProperty(globalThis, id, { get: () => this.#builtins.load(id), set, configurable: true });
    }
    if (typeof code !== 'function') return this.#register(file, code).link().run();
    const module = this.#module(file, undefined);
    const scope = { ...this.#commonScope(module), __filename: name, __dirname: '.', [IMPORT]: this.#importer(file) };
    if (!print) return void code.call(globalThis, ...Object.values(scope));
    Object.assign(globalThis, scope);
    console.log(evaluate(rewriteScript(source, name), name));
    return undefined;
  }

  requireFrom(from: string, parent?: Module): Require {
    const resolve = (specifier: string) =>
      this.#builtins.has(specifier) ? specifier : this.#resolver.resolve(specifier, from, 'require');
    const require = (specifier: string) => {
      if (typeof specifier !== 'string') throw wrongType('id', 'of type string', specifier);
      return this.#builtins.has(specifier) ? this.#builtins.load(specifier) : this.#require(resolve(specifier), parent);
    };
    return Object.defineProperty(Object.assign(require, { resolve, cache: this.#cache }), 'main', {
      get: () => this.#main,
    });
  }

  #read(file: string): string {
    if (file.endsWith('.node'))
      throw this.#context.refuse(`The native addon ${file}`, 'only JavaScript and WebAssembly run.');
    return decode(this.#context.disk.read(file));
  }

  #compileFile(file: string): Callback | Esm {
    const text = this.#read(file).replace(/^#!/, '//');
    const typed = TYPESCRIPT.test(file);
    const type = /\.m[jt]s$/.test(file)
      ? 'module'
      : /\.c[jt]s$/.test(file)
        ? 'commonjs'
        : this.#resolver.scope(file)?.manifest.type;
    // TypeScript may use `import` whatever its package says.
    return this.#compile(typed ? stripTypes(text, file) : text, file, typed && type === 'commonjs' ? undefined : type);
  }

  /** Source of no stated type is CommonJS if it parses as that. */
  #compile(text: string, file: string, type: string | undefined): Callback | Esm {
    const source = text.replace(/^#!/, '//');
    if (type === 'module') return rewriteModule(source, file);
    try {
      const body = /\bimport\s*\(/.test(source) ? rewriteScript(source, file) : source;
      return evaluate(`${SCRIPT_HEAD}${body}\n})`, file) as Callback;
    } catch (error) {
      try {
        if (type !== 'commonjs') return rewriteModule(source, file);
      } catch (moduleError) {
        if (ESM_SYNTAX.test(source)) throw moduleError;
      }
      // The engine does not say where a syntax error is, but the parser does.
      rewriteScript(source, file);
      throw error;
    }
  }

  #module(file: string, parent: Module | null | undefined): Module {
    const id = file === this.#mainFile ? '.' : file;
    const module = {
      id,
      path: path.dirname(file),
      exports: {},
      filename: file,
      loaded: false,
      children: [],
      paths: [],
    };
    const made = Object.defineProperty(module, 'parent', { value: parent }) as unknown as Module;
    Object.defineProperty(made, 'require', { value: this.requireFrom(file, made), writable: true });
    if (file === this.#mainFile) this.#main ??= made;
    return made;
  }

  #commonScope(module: Module) {
    const { exports, require, filename, path } = module;
    return { exports, require, module, __filename: filename, __dirname: path };
  }

  #runScript(file: string, code: Callback, parent: Module | null | undefined): unknown {
    const module = (this.#cache[file] = this.#module(file, parent));
    parent?.children.push(module);
    try {
      code.call(module.exports, ...Object.values(this.#commonScope(module)), this.#importer(file));
    } catch (error) {
      delete this.#cache[file];
      throw error;
    }
    module.loaded = true;
    return module.exports;
  }

  #require(file: string, parent?: Module, compiled?: Callback): unknown {
    if (this.#cache[file]) return this.#cache[file].exports;
    if (file.endsWith('.json')) {
      const text = this.#read(file);
      try {
        return this.#runScript(
          file,
          (_exports, _require, module) => ((module as Module).exports = JSON.parse(text)),
          parent,
        );
      } catch (error) {
        throw new SyntaxError(`${file}: ${(error as Error).message}`);
      }
    }
    const known = this.#imported.get(file);
    const code = known instanceof EsModule ? known : (compiled ?? this.#compileFile(file));
    if (typeof code === 'function') return this.#runScript(file, code, parent);
    const module = (code instanceof EsModule ? code : this.#register(file, code)).link();
    if (!module.run()) return module.namespace;
    throw coded(
      'ERR_REQUIRE_ASYNC_MODULE',
      `require() cannot be used on ${file}, which has top-level await. Use import().`,
    );
  }

  #register(file: string, esm: Esm, suffix = ''): EsModule {
    const common = TYPESCRIPT.test(file) || this.#typescript ? this.#commonScope(this.#module(file, undefined)) : {};
    const module = new EsModule(esm, {
      url: pathToFileURL(file).href + suffix,
      scope: { ...common, [IMPORT]: this.#importer(file) },
      find: (specifier) => this.#find(specifier, file),
    });
    this.#imported.set(file + suffix, module);
    return module;
  }

  #find(specifier: string, from: string): Importable {
    const builtin = this.#builtins.has(specifier);
    const file = builtin ? specifier.replace(/^(node:)?/, 'node:') : this.#resolver.resolve(specifier, from, 'import');
    // A query makes a fresh copy of an ES module.
    const suffix = /(?<!^)[?#].*/.exec(specifier)?.[0] ?? '';
    const known = this.#imported.get(file + suffix);
    if (known) return known;
    const json = file.endsWith('.json');
    const code = builtin || json || this.#cache[file] ? undefined : this.#compileFile(file);
    if (typeof code === 'object') return this.#register(file, code, suffix);
    const exports = builtin && this.#builtins.load(file);
    const module = foreign(() => exports || this.#require(file, undefined, code), !json);
    this.#imported.set(file + suffix, module);
    return module;
  }

  /** What stands in for `import()` and `import.meta` in a file. */
  #importer(file: string) {
    const load = async (specifier: unknown): Promise<Namespace> => {
      await new Promise<void>((resolve) => this.#context.loop.later(resolve));
      const module = this.#find(String(specifier), file);
      await (module instanceof EsModule ? module.link() : module).run();
      return module.namespace;
    };
    const resolve = (specifier: string) => {
      if (this.#builtins.has(specifier)) return specifier.replace(/^(node:)?/, 'node:');
      return /^[./]/.test(specifier)
        ? new URL(specifier, url).href
        : pathToFileURL(this.#resolver.resolve(specifier, file, 'import')).href;
    };
    const url = pathToFileURL(file).href;
    const meta = { dirname: path.dirname(file), filename: file, main: file === this.#mainFile, resolve, url };
    return Object.assign(load, { meta });
  }
}
