import { request } from 'node:http';
import { expect } from 'vitest';
import { test } from '../support/browser.js';
import { say, seen, startDemo } from '../support/chat.js';

const KEY = 'sk-test-secret';

test('the dev server adds its key for the demo page alone, and the page never gets it', async ({ page, sim, site }) => {
  const url = await startDemo(sim, KEY);
  const served = [];
  page.on('response', (response) => served.push(response.text().catch(() => '')));
  await page.goto(url);
  sim.respond(() => 'Relayed');
  await say(page, 'Hi');
  await seen(page, 'Relayed');
  expect(sim.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect((await Promise.all(served)).join()).not.toContain(KEY);

  const post = (headers, path = 'v1/messages') =>
    new Promise((resolve) => {
      request(`${url}api/claude/${path}`, { method: 'POST', headers }, (response) =>
        resolve(response.resume().statusCode),
      ).end(JSON.stringify(sim.requests[0].body));
    });
  const { origin, port } = new URL(url);
  expect(await post({ origin: site.url })).toBe(403);
  expect(await post({})).toBe(403);
  expect(await post({ origin: `http://other.test:${port}`, host: `other.test:${port}` })).toBe(403);
  expect(await post({ origin }, 'v1/files')).toBe(404);
  expect(sim.requests).toHaveLength(1);
});
