import type { Plugin } from 'vite';
import { pyodideFiles } from '../src/node/pyodide.js';

/** Serves Pyodide from its npm package at `pyodide/`, and puts it there in a build. */
export function pyodide(): Plugin {
  const files = pyodideFiles(import.meta.dirname) ?? new Map<string, Uint8Array>();
  return {
    name: 'pyodide',
    configureServer(server) {
      server.middlewares.use('/pyodide', ({ url = '' }, response) => {
        const data = files.get(url.slice(1));
        response.writeHead(data ? 200 : 404).end(data);
      });
    },
    generateBundle() {
      for (const [name, source] of files) this.emitFile({ type: 'asset', fileName: `pyodide/${name}`, source });
    },
  };
}
