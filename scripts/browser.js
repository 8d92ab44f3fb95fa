// Installs Chromium for the tests where none is found: the system's package if we may, else Playwright's download.
import { spawnSync } from 'node:child_process';
import { findChromium, onPath } from './find-browser.js';

const run = (command) => spawnSync(command, { shell: true, stdio: 'inherit' });

if (!findChromium() && onPath('apt-get') && process.getuid?.() === 0) {
  run('apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium');
}
if (!findChromium()) run('npx playwright install chromium');
if (!findChromium()) {
  console.error('No Chromium was found, and none could be installed. Install one, or set CHROMIUM to its path.');
  process.exit(1);
}
