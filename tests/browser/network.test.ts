import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, ofType, test as base, useTools } from '../support/browser.js';
import { startSite } from '../support/site.js';

const HTML =
  '<!DOCTYPE html><html><head><style>p{}</style></head><body><h1>Ferns</h1><script>steal()</script><p>Keep <b>moist</b> &amp; <a href="/shade">shaded</a>.</p>';

const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern
  hosts: async ({}, use) => {
    const hosts = [await startSite(), await startSite()];
    await use(hosts);
    await Promise.all(hosts.map((host) => host.close()));
  },
});

/** Fetches each URL in a reply of its own, answering approvals in turn. */
async function fetchAll(page, sim, urls, network, decisions) {
  sim.reply(...urls.map((url) => call('fetch_url', { url })), 'Done.');
  const { events } = await page.evaluate(
    async ([network, decisions]) => {
      await start({ network });
      const thread = agent.thread('t');
      return drain(
        thread.send('Go'),
        ({ type, callId }) => type === 'approval' && thread.decide(callId, decisions.shift()),
      );
    },
    [network, decisions],
  );
  return {
    asked: ofType(events, 'approval').map(({ input }) => input.url),
    results: sim.requests.slice(1).map((request) => toolResults(request)[0]),
  };
}

test('an allowed page comes as Markdown, with no cookie or referrer sent', async ({ page, site, sim }) => {
  let sent;
  site.routes['/care'] = (request, response) => {
    sent = request.headers;
    response.writeHead(200, { 'content-type': 'text/html' }).end(HTML);
  };
  site.routes['/korean'] = {
    headers: { 'content-type': 'text/plain; charset=euc-kr' },
    body: Buffer.from([0xb9, 0xb0]),
  };
  await page.evaluate(() => (document.cookie = 'session=secret'));
  const calls = ['/care', '/korean', '/none'].map((path) => ['fetch_url', { url: site.url + path }]);
  const results = await useTools(page, sim, calls, { network: { allow: [site.url] } });
  expect(results[0].text).toBe(`200 ${site.url}/care\n# Ferns\n\nKeep **moist** & [shaded](/shade).`);
  expect([sent.cookie, sent.referer]).toEqual([undefined, undefined]);
  expect(results.slice(1)).toMatchObject([
    { text: expect.stringContaining('물') },
    { isError: true, text: expect.stringContaining('404') },
  ]);
});

test('any other place asks first, and always covers that origin alone', async ({ page, site, sim, hosts: [a, b] }) => {
  const urls = [
    `${a.url}/1`,
    `${a.url}/2`,
    `${b.url}/3`,
    `${site.url}/docs/4`,
    `${site.url}/docs/../5`,
    `${site.url}/docs6`,
    'file:///etc/hosts',
  ];
  const reject = { type: 'reject' };
  const { asked, results } = await fetchAll(page, sim, urls, { allow: ['/docs'] }, [
    { type: 'approve', always: true },
    reject,
    reject,
    reject,
  ]);
  expect(asked).toEqual([urls[0], urls[2], urls[4], urls[5]]);
  expect([a.hits, b.hits]).toEqual([['/1', '/2'], []]);
  expect(results.at(-1).text).toContain('http://');
});

test('a redirect is not followed, and it, a lack of CORS and a huge answer each say so', async ({
  page,
  sim,
  hosts: [a, b],
}) => {
  Object.assign(a.routes, {
    '/moved': { status: 302, headers: { location: `${b.url}/` } },
    '/closed': (_, response) => response.end(),
    '/huge': 'x'.repeat(101),
  });
  const calls = ['/moved', '/closed', '/huge'].map((path) => ['fetch_url', { url: a.url + path }]);
  const results = await useTools(page, sim, calls, { network: { allow: [a.url] }, limits: { downloadBytes: 100 } });
  expect(results.map(({ text }) => text)).toEqual(
    [/redirect.*network\.proxy/, /CORS.*network\.proxy/, /limits\.downloadBytes/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect(b.hits).toEqual([]);
});

test('a proxy reaches hosts without CORS, and each hop of a redirect is under the policy', async ({
  page,
  site,
  sim,
  hosts: [a, b],
}) => {
  site.routes['/proxy'] = async (request, response) => {
    const upstream = await fetch(new URL(request.url, site.url).searchParams.get('url'), { redirect: 'manual' });
    const location = upstream.headers.get('location');
    if (location) response.writeHead(200, { 'x-redirect': `${upstream.status} ${location}` }).end();
    else response.writeHead(upstream.status).end(await upstream.text());
  };
  const moved = (location) => ({ status: 302, headers: { location } });
  Object.assign(a.routes, {
    '/1': moved('/end'),
    '/2': moved(`${b.url}/2`),
    '/3': moved(`${b.url}/3`),
    '/end': (_, response) => response.end('Arrived'),
  });
  const urls = ['/1', '/2', '/3'].map((path) => a.url + path);
  const { asked, results } = await fetchAll(page, sim, urls, { allow: [a.url], proxy: '/proxy' }, [
    { type: 'reject' },
    { type: 'approve' },
  ]);
  expect(results[0].text).toBe(`200 ${a.url}/end\nArrived`);
  expect([asked, b.hits]).toEqual([[`${b.url}/2`, `${b.url}/3`], ['/3']]);
});
