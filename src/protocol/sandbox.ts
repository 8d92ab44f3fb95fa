import type { Bytes } from './files.js';

/** One run of a program, as the shell starts it. */
export interface Invocation {
  /** The command's name, then its arguments. */
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  stdin: Bytes;
}

/** A request by a script or a tool, as plain data with its whole body. The network policy has yet to judge it. */
export interface HttpRequest {
  url: string;
  method?: string;
  headers?: [name: string, value: string][];
  body?: Bytes;
}

/** A whole answer, of any status, as plain data. */
export interface HttpResponse {
  /** Where the last redirect led. */
  url: string;
  status: number;
  statusText: string;
  headers: [name: string, value: string][];
  body: Bytes;
}

/** The `network` option, with origins normalised. */
export interface NetworkConfig {
  allow: string[];
  proxy?: string;
}

/** The `sandbox` option, with URLs made absolute. */
export interface SandboxConfig {
  /** Where the site hosts Pyodide, ending in a slash. */
  pyodideURL?: string;
  packagesURL?: string;
  indexURL?: string;
  wheels: string[];
}

/** What lasts from one command to the next. */
export interface ShellState {
  cwd: string;
  env: Record<string, string>;
  /** The empty directories, which no backend stores. */
  directories: string[];
}
