// oxlint-disable-next-line typescript/triple-slash-reference -- An ambient module cannot be imported.
/// <reference path="./source.d.ts" />
import init from './lib/__init__.py?raw';
import bytecode from './lib/bytecode.py?raw';
import errors from './lib/errors.py?raw';
import host from './lib/host.py?raw';
import imports from './lib/imports.py?raw';
import main from './lib/main.py?raw';
import network from './lib/network.py?raw';
import pools from './lib/pools.py?raw';
import processes from './lib/processes.py?raw';

/** The Python package `_deeptab`, which makes Pyodide behave as the `python` command. */
export const MODULES = {
  '__init__.py': init,
  'bytecode.py': bytecode,
  'errors.py': errors,
  'host.py': host,
  'imports.py': imports,
  'main.py': main,
  'network.py': network,
  'pools.py': pools,
  'processes.py': processes,
};
