import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeOutput } from './output.js';

/** Copies the worker and its chunks from `dist` to where the `assets` option looks, with their licence notices. */
export function copyAssets(dist: string, folder: string): void {
  const names = readdirSync(join(dist, 'assets')).filter((name) => name.endsWith('.js'));
  const files = new Map([...names, 'sandbox.html'].map((name) => [name, readFileSync(join(dist, 'assets', name))]));
  const notices = ['../../LICENSE', ...names.map((name) => `licenses/${basename(name, '.js')}.md`)];
  files.set(
    'deeptab-licenses.md',
    Buffer.from(notices.map((path) => readFileSync(join(dist, 'assets', path), 'utf8')).join('\n')),
  );
  writeOutput(join(folder, 'assets'), '.deeptab-assets.json', files);
}
