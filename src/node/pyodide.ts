import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { CORE, LOCK, PYODIDE_VERSION } from '../sandbox/python/release.js';
import { writeOutput } from './output.js';

const NOTICE = `Pyodide ${PYODIDE_VERSION}, unchanged, under the Mozilla Public License 2.0. It includes CPython, under the PSF License.
Source and licences: https://github.com/pyodide/pyodide/tree/${PYODIDE_VERSION}
`;

/** The files of the `pyodide` package that is installed for `project`, if it is the release that deeptab runs. */
export function pyodideFiles(project: string): Map<string, Uint8Array> | undefined {
  const folder = createRequire(resolve(project, 'package.json'))
    .resolve.paths('pyodide')
    ?.map((modules) => join(modules, 'pyodide'))
    .find((path) => existsSync(join(path, 'package.json')));
  if (!folder) return undefined;
  const read = (name: string) => readFileSync(join(folder, name));
  if (JSON.parse(read('package.json').toString()).version !== PYODIDE_VERSION) return undefined;
  const files = [...Object.keys(CORE), LOCK.file].map((name) => [name, read(name)] as const);
  return new Map([...files, ['NOTICE.txt', Buffer.from(NOTICE)]]);
}

/** Copies Pyodide to where the `assets` option looks for it, if it is installed, and says what it did. */
export function copyPyodide(folder: string): string {
  const files = pyodideFiles('.');
  if (!files) return `To host Python too, install pyodide@${PYODIDE_VERSION} and run this again.`;
  writeOutput(join(folder, 'pyodide'), '.deeptab-assets.json', files);
  return `Wrote ${join(folder, 'pyodide')}.`;
}
