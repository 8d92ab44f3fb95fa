import type { Config } from '../protocol/config.js';
import { absolute } from './invalid.js';

/** The `sandbox` option. */
export interface SandboxOptions {
  /** Where the site hosts Pyodide. Default: its makers' CDN. */
  pyodideURL?: string;
}

export function toSandbox(options: boolean | SandboxOptions = true): Config['sandbox'] {
  if (options === false) return false;
  const { pyodideURL } = Object(options) as SandboxOptions;
  return { pyodideURL: pyodideURL && absolute(pyodideURL, 'sandbox.pyodideURL').replace(/\/*$/, '/') };
}
