import type { Config } from '../protocol/config.js';
import { absolute, invalid } from './invalid.js';

/** The `sandbox` option. */
export interface SandboxOptions {
  /** Where the site hosts Pyodide. Default: its makers' CDN. */
  pyodideURL?: string;
  /** Where the wheels of Pyodide's distribution are. Default: with Pyodide. */
  packagesURL?: string;
  /** The package index of `pip` and `uv`. It is under the network policy. Default: that of micropip. */
  indexURL?: string;
  /** The URLs of the site's own wheels, which load on import. End one with `#sha256=<hex>` to have it checked and cached. */
  wheels?: string[];
}

/** False if scripts are off. Otherwise every URL is absolute, and those of folders end in a slash. */
export function toSandbox(options: boolean | SandboxOptions = true): Config['sandbox'] {
  if (options === false) return false;
  const { wheels = [], ...urls } = Object(options) as SandboxOptions;
  if (!Array.isArray(wheels)) throw invalid('sandbox.wheels must be an array.');
  const folder = (name: keyof typeof urls) =>
    urls[name] && absolute(urls[name], `sandbox.${name}`).replace(/\/*$/, '/');
  return {
    pyodideURL: folder('pyodideURL'),
    packagesURL: folder('packagesURL'),
    indexURL: folder('indexURL'),
    wheels: wheels.map((url) => absolute(url, 'sandbox.wheels')),
  };
}
