// Installs Chromium for the tests where none is found: the system's package if we may, else Playwright's download.
// With --firefox it installs Debian's Firefox too.
import { spawnSync } from 'node:child_process';
import { findChromium, findFirefox, onPath } from './find-browser.js';

const run = (command) => spawnSync(command, { shell: true, stdio: 'inherit' });

const needsFirefox = process.argv.includes('--firefox');
const missing = [!findChromium() && 'chromium', needsFirefox && !findFirefox() && 'firefox-esr'].filter(Boolean);

if (missing.length && onPath('apt-get') && process.getuid?.() === 0) {
  const install = `apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends ${missing.join(' ')}`;
  // The update fails if any one source is out of reach, though Debian's own may have answered.
  run(`apt-get update -qq; DEBIAN_FRONTEND=noninteractive ${install}`);
}
if (needsFirefox && !findFirefox()) {
  console.error('No Firefox was found, and none could be installed. Install firefox-esr, or set FIREFOX to its path.');
  process.exit(1);
}
if (!findChromium()) run('npx playwright install chromium');
if (!findChromium()) {
  console.error('No Chromium was found, and none could be installed. Install one, or set CHROMIUM to its path.');
  process.exit(1);
}
