import { join } from 'node:path';
import { defineConfig } from 'vite';
import { keyRoute } from './demo/key-route.js';
import { pyodide } from './demo/pyodide.js';
import { deeptab } from './src/node/vite.js';

// The demo. The package itself is built by scripts/build.js.
export default defineConfig({
  root: join(import.meta.dirname, 'demo'),
  base: './',
  publicDir: '../public',
  plugins: [deeptab(), keyRoute(), pyodide()],
  server: { host: '127.0.0.1', cors: false },
  preview: { host: '127.0.0.1' },
  // The largest chunk is the shell, which loads on first need.
  build: { outDir: '../demo-dist', emptyOutDir: true, chunkSizeWarningLimit: 2000 },
});
