import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { test } from '../support/browser.js';
import { skillMd } from './support.js';

/** Drops files or other items on a new agent, and gives what it added and how many files it opened by their entries. */
async function drop(page, data) {
  await page.evaluate(async () => {
    await start();
    let byEntry = 0;
    document.ondragover = (event) => event.preventDefault();
    window.dropped = new Promise((resolve) => {
      document.ondrop = (event) => {
        event.preventDefault();
        const entry = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).find((each) => each?.isFile);
        const prototype = entry ? Object.getPrototypeOf(entry) : {};
        const { file } = prototype;
        prototype.file = function (...args) {
          byEntry++;
          return file.apply(this, args);
        };
        resolve(agent.skills.add(event.dataTransfer).then((install) => ({ ...install, byEntry })));
      };
    });
  });
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, x: 20, y: 20, data: { ...data, dragOperationsMask: 1 } });
  return page.evaluate(() => dropped);
}

/** Names that Chromium may keep from a directory handle. */
const ODD = ['app.ini', 'lib.dll', 'notes~', 'setup.cfg', 'site.url', 'start.lnk'];

for (const host of ['127.0.0.1', 'insecure.test']) {
  test(`a drop on ${host} keeps files of every name, and opens them by handle if it can`, async ({ page, site }) => {
    const root = mkdtempSync(join(tmpdir(), 'deeptab-'));
    onTestFinished(() => rmSync(root, { recursive: true }));
    mkdirSync(join(root, 'a'));
    const names = [...ODD, ...Array.from({ length: 20 }, (_, at) => `${at}.md`)].sort();
    for (const name of names) writeFileSync(join(root, 'a', name), name);
    writeFileSync(join(root, 'a/SKILL.md'), skillMd('a'));
    writeFileSync(join(root, 'b.md'), skillMd('b'));

    await page.goto(site.url.replace('127.0.0.1', host));
    const { added, byEntry } = await drop(page, { items: [], files: [join(root, 'a'), join(root, 'b.md')] });
    expect(added.map(({ resources }) => resources)).toEqual([names, []]);
    if (host === 'insecure.test') expect(byEntry).toBe(names.length + 1);
    else expect(byEntry).toBeLessThanOrEqual(ODD.length);
  });
}

test('a dropped link installs what it leads to', async ({ page, site }) => {
  site.routes['/a/SKILL.md'] = skillMd('a');
  const { added } = await drop(page, { items: [{ mimeType: 'text/uri-list', data: `${site.url}/a/SKILL.md` }] });
  expect(added.map(({ name }) => name)).toEqual(['a']);
});
