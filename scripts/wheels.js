// Fetches real Python wheels for the tests, with pip. Without them, the tests that use them are skipped.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export const WHEELS = join(import.meta.dirname, '../node_modules/.cache/wheels');

const PLATFORM = ['--only-binary=:all:', '--platform=pyemscripten_2026_0_wasm32', '--python-version=3.14'];
const download = (...pins) => ['download', '--dest', WHEELS, ...PLATFORM, ...pins];

/** The pip command for each group, by the package that shows it is there. */
const GROUPS = {
  pypdf: download('pypdf==7.4.2'),
  openpyxl: download('openpyxl==3.1.5'),
  requests: download('requests==2.34.2'),
  micropip: download('micropip==0.11.1'),
  numpy: download('numpy==2.6.0'),
  // It publishes no wheel for this platform, but builds as pure Python.
  pyyaml: ['wheel', '--wheel-dir', WHEELS, '--no-cache-dir', '--no-binary=pyyaml', 'pyyaml==6.0.3'],
};

/** The file names of the wheels that were fetched. */
export const wheelNames = () => (existsSync(WHEELS) ? readdirSync(WHEELS).filter((name) => name.endsWith('.whl')) : []);

export const hasWheel = (name) => wheelNames().some((file) => file.toLowerCase().startsWith(`${name}-`));

if (process.argv[1] === import.meta.filename) {
  mkdirSync(WHEELS, { recursive: true });
  const env = { ...process.env, PYYAML_FORCE_LIBYAML: '0', PIP_DISABLE_PIP_VERSION_CHECK: '1' };
  const pip = (...words) => spawnSync('python3', ['-m', 'pip', ...words], { env, timeout: 120_000 }).status === 0;
  const missing = Object.keys(GROUPS).filter((name) => !hasWheel(name));
  if (missing.length > 0 && !pip('--version')) {
    console.warn('There is no pip, so the tests with real Python wheels will be skipped.');
  } else {
    for (const name of missing) {
      if (!pip(...GROUPS[name], '--retries=1'))
        console.warn(`pip could not get ${name}, so its tests will be skipped.`);
    }
  }
}
