import type { PyodideAPI, PyodideConfig } from 'pyodide';
import type { PythonSetup } from '../../../protocol/python.js';
import { internals, type Emscripten } from './emscripten.js';

const HOME = 'https://pyodide.invalid/';

const PACKAGE = '/lib/python3.14/site-packages/_deeptab';

async function importBlob<Module>(source: Blob): Promise<Module> {
  return import(/* @vite-ignore */ URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
}

/** Starts Pyodide from bytes alone: afresh, ready to make a snapshot, or else from one. */
export async function boot({ files, snapshot }: PythonSetup): Promise<PyodideAPI> {
  const [{ loadPyodide }, { default: create }, wasm] = await Promise.all([
    importBlob<typeof import('pyodide')>(files['pyodide.mjs']),
    importBlob<{ default: (settings: unknown) => Promise<Emscripten> }>(files['pyodide.asm.mjs']),
    files['pyodide.asm.wasm'].arrayBuffer(),
  ]);
  // The loader takes these two files only by `fetch`.
  globalThis.fetch = async (url) =>
    new Response((url as URL).href.endsWith('.wasm') ? wasm : files['python_stdlib.zip'], {
      headers: { 'content-type': 'application/wasm' },
    });

  return loadPyodide({
    indexURL: HOME,
    packageBaseUrl: HOME,
    lockFileContents: '{"info":{"abi_version":"2026_0"},"packages":{}}',
    env: { HOME: '/', PYTHONINSPECT: '', PYTHONUTF8: '1', PYTHONDONTWRITEBYTECODE: '1' },
    _makeSnapshot: !snapshot,
    _loadSnapshot: snapshot?.arrayBuffer(),
    async createPyodideModule(settings: unknown) {
      const module = await create(settings);
      if (snapshot) module.growMemory(snapshot.size);
      return module;
    },
  } as unknown as PyodideConfig);
}

/** Clears `Py_TPFLAGS_IMMUTABLETYPE` in a built-in type's `tp_flags`. The layout is that of the pinned release. */
function allowPatching(pyodide: PyodideAPI, type: string): void {
  const flags = ((pyodide.runPython(`id(${type})`) as number) + 84) / 4;
  internals(pyodide).HEAPU32[flags]! &= ~(1 << 8);
}

/** The memory of an interpreter that has imported `_deeptab`, and with it the modules that most scripts use. */
export async function makeSnapshot(setup: PythonSetup): Promise<Blob> {
  const pyodide = await boot(setup);
  const { FS } = internals(pyodide);
  FS.mkdirTree(PACKAGE);
  for (const [name, source] of Object.entries(setup.modules)) FS.writeFile(`${PACKAGE}/${name}`, source);
  allowPatching(pyodide, 'OSError');
  pyodide.runPython('import importlib; importlib.invalidate_caches(); import _deeptab.main');
  return new Blob([pyodide.makeMemorySnapshot() as Uint8Array<ArrayBuffer>]);
}
