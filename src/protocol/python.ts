/** What a guest needs to start Python. Without a `snapshot`, it makes one from the `modules` and hands it back. */
export interface PythonSetup {
  files: Record<'pyodide.mjs' | 'pyodide.asm.mjs' | 'pyodide.asm.wasm' | 'python_stdlib.zip', Blob>;
  /** The source of the package `_deeptab`, by file name. */
  modules: Record<string, string>;
  snapshot?: Blob;
  stdlib?: Archive;
  /** The guest hands back bytecode, and is not run. */
  compilation?: Compilation;
}

/** A script's request for the packages that have a module, or a name, or else for all that are installed. */
export interface PackageRequest {
  module?: string;
  name?: string;
  /** False for a library's optional import, which is no reason to download from Pyodide's distribution. */
  download: boolean;
}

/** A zip of Python code or shared libraries. */
export interface Archive {
  /** Its SHA-256. */
  id: string;
  kind: 'wheel' | 'libraries' | 'stdlib';
  data: Blob;
  /** A zip of `__pycache__` files, for those of its sources that earlier runs imported. */
  bytecode?: Blob;
}

/** Asks a guest for the bytecode of these `entries`, which are paths of sources in the archive. */
export interface Compilation {
  archive: Archive;
  entries: string[];
}
