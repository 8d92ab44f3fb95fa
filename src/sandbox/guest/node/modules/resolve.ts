import path from 'path-browserify';
import { exports, imports, type Package } from 'resolve.exports';
import { decode } from '../../../../fs/bytes.js';
import { fileURLToPath } from '../builtins/url.js';
import { coded } from '../errors.js';
import type { Disk } from '../fs/disk.js';

/** Matches the name of a file whose types must be stripped before it runs. */
export const TYPESCRIPT = /\.[cm]?tsx?$/;
const EXTENSIONS = ['.js', '.json', '.node', '.ts', '.tsx'];
const NO_NPM =
  'npm packages cannot be installed in this sandbox, so the script cannot run without a copy in node_modules.';

type Manifest = Package & { type?: string; main?: string };
type Mode = 'require' | 'import';

function* upFrom(directory: string): Generator<string> {
  for (yield directory; directory !== '/';) yield (directory = path.dirname(directory));
}

/** Node's rules for finding a module, with those that TypeScript runners add. */
export class Resolver {
  readonly #disk: Disk;
  readonly #manifests = new Map<string, Manifest>();

  constructor(disk: Disk) {
    this.#disk = disk;
  }

  /** The package that a file belongs to. */
  scope(file: string): { root: string; manifest: Manifest } | undefined {
    for (const root of upFrom(path.dirname(file))) {
      if (path.basename(root) === 'node_modules') break;
      const manifest = this.#manifest(root);
      if (manifest) return { root, manifest };
    }
    return undefined;
  }

  /** The file that `specifier` names for the module `from`. */
  resolve(specifier: string, from: string, mode: Mode): string {
    const local = /^(\.\.?(\/|$)|\/|file:)/.test(specifier);
    const found = local ? this.#local(specifier, from, mode) : this.#package(specifier, from, mode);
    if (found) return found;
    const note = local ? '' : `\n${NO_NPM}`;
    if (mode === 'require')
      throw coded('MODULE_NOT_FOUND', `Cannot find module '${specifier}'\nRequire stack:\n- ${from}${note}`);
    const what = local ? `module '${path.resolve(path.dirname(from), specifier)}'` : `package '${specifier}'`;
    throw coded('ERR_MODULE_NOT_FOUND', `Cannot find ${what} imported from ${from}${note}`);
  }

  /** A file, with the extension or the index that `require` would add. */
  complete(target: string): string | undefined {
    const main = () => {
      const { main } = this.#manifest(target) ?? {};
      return main ? (this.#file(path.join(target, main)) ?? this.#file(path.join(target, main, 'index'))) : undefined;
    };
    return this.#file(target) ?? main() ?? this.#file(path.join(target, 'index'));
  }

  #isFile = (file: string) => this.#disk.stat(file)?.type === 'file';

  #file(target: string): string | undefined {
    const typed = target.replace(/\.([cm]?)js$/, '.$1ts');
    return [target, ...EXTENSIONS.map((extension) => target + extension), typed].find(this.#isFile);
  }

  #manifest(directory: string): Manifest | undefined {
    const file = path.join(directory, 'package.json');
    if (!this.#manifests.has(file) && this.#isFile(file)) {
      try {
        this.#manifests.set(file, JSON.parse(decode(this.#disk.read(file))) as Manifest);
      } catch (error) {
        throw coded('ERR_INVALID_PACKAGE_CONFIG', `Invalid package config ${file}: ${(error as Error).message}`);
      }
    }
    return this.#manifests.get(file);
  }

  #local(specifier: string, from: string, mode: Mode): string | undefined {
    const name =
      mode === 'require'
        ? specifier
        : fileURLToPath(new URL(specifier, `file://${from.replace(/[%#?]/g, encodeURIComponent)}`));
    const target = path.resolve(path.dirname(from), name);
    if (mode === 'require' && /(^|\/)\.{0,2}$/.test(specifier))
      return this.#file(path.join(target, 'index')) ?? this.complete(target);
    return mode === 'require' || TYPESCRIPT.test(from) ? this.complete(target) : [target].find(this.#isFile);
  }

  #package(specifier: string, from: string, mode: Mode): string | undefined {
    const own = this.scope(from);
    const mapped = (map: typeof exports, root: string, manifest: Manifest, entry: string) => {
      let target;
      try {
        target = map({ ...manifest, name: manifest.name ?? root }, entry, { require: mode === 'require' })?.[0];
      } catch (error) {
        throw coded('ERR_PACKAGE_PATH_NOT_EXPORTED', `${(error as Error).message}, imported from ${from}`);
      }
      return target && this.resolve(target, path.join(root, 'package.json'), mode);
    };
    if (specifier.startsWith('#')) return own && mapped(imports as typeof exports, own.root, own.manifest, specifier);
    const [, name, rest] = /^((?:@[^/]+\/)?[^/]*)(.*)$/s.exec(specifier) as unknown as [string, string, string];
    if (own?.manifest.name === name && own.manifest.exports) return mapped(exports, own.root, own.manifest, `.${rest}`);
    for (const directory of upFrom(path.dirname(from))) {
      const root = path.join(directory, 'node_modules', name);
      const manifest = this.#manifest(root);
      const found = manifest?.exports
        ? mapped(exports, root, manifest, `.${rest}`)
        : this.complete(path.resolve(root + rest));
      if (found) return found;
    }
    return undefined;
  }
}
