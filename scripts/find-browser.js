import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright';

/** The first of `names` that is on the PATH. */
export function onPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** A Chromium for the tests: `CHROMIUM`, one on the PATH, Chrome where macOS and Windows keep it, or Playwright's. */
export function findChromium() {
  return [
    process.env.CHROMIUM,
    onPath('chromium', 'google-chrome', 'google-chrome-stable'),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    chromium.executablePath(),
  ].find((path) => path && existsSync(path));
}

/** A Firefox for the tests: `FIREFOX`, or Debian's on the PATH. */
export function findFirefox() {
  return [process.env.FIREFOX, onPath('firefox-esr')].find((path) => path && existsSync(path));
}
