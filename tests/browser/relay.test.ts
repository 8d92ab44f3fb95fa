import { describe, expect, onTestFinished, vi } from 'vitest';
import { createRelay, toNodeListener } from '../../dist/relay.js';
import { ask, call, ofType, test } from '../support/browser.js';
import { onBothAdapters, png } from '../support/providers.js';
import { shareTab } from '../support/shared-tab.js';
import { startSite } from '../support/site.js';

shareTab();

const KEY = 'sk-site-0123456789';
const MODEL = 'claude-sonnet-5-6';
const ROUTES = { anthropic: '/api/v1/messages', openai: '/api/chat/completions' };
const used = ({ usage }) => Object.values({ ...usage, cache_creation: 0 }).reduce((a, b) => a + b);

/** Mounts a relay at `/api` on a site. A caller is named by a cookie or a token. `counter` reads the relay's store. */
function mount(site, sim, { provider = 'anthropic', ...options } = {}) {
  const counters = new Map();
  const errors = [];
  const store = {
    async add(key, amount) {
      await new Promise((resolve) => setTimeout(resolve, 1));
      return counters.set(key, (counters.get(key) ?? 0) + amount).get(key);
    },
  };
  const authorize = ({ headers }) =>
    /(?:who=|Bearer )(\w+)/.exec(headers.get('authorization') ?? headers.get('cookie'))?.[1];
  const defaults = { apiKey: KEY, baseURL: sim.url, models: [MODEL], onError: (error) => errors.push(error) };
  const listener = toNodeListener(createRelay({ ...defaults, provider, authorize, store, ...options }));
  for (const path of [...Object.values(ROUTES), '/api/v1/files']) site.routes[path] = listener;
  return { errors, counter: (name) => [...counters].find(([key]) => key.startsWith(name))?.[1] };
}

const signIn = (page, who = 'ann') => page.evaluate((who) => void (document.cookie = `who=${who}`), who);
const viaRelay = (model) => ({ model: { baseURL: '/api', id: MODEL, ...model } });

/** Posts each body from the page at the same time. */
function postAll(page, path, bodies, init) {
  const whole = (fields) => ({ model: MODEL, max_tokens: 100, messages: [{ role: 'user', content: 'Hi' }], ...fields });
  return page.evaluate(
    ([path, bodies, init]) => {
      const headers = { 'content-type': 'application/json', 'anthropic-version': '2026-10-21' };
      const post = async (body) => {
        const response = await fetch(path, { method: 'POST', headers, body: JSON.stringify(body), ...init });
        return { status: response.status, text: await response.text(), headers: Object.fromEntries(response.headers) };
      };
      return Promise.all(bodies.map(post));
    },
    [path, bodies.map(whole), init],
  );
}

onBothAdapters(
  'a relay',
  (provider) => {
    const route = ROUTES[provider];

    test('adds the key, forwards no cookie, caps the output, and counts what the provider did', async ({
      page,
      site,
      sim,
    }) => {
      const { counter } = mount(site, sim, { provider, maxTokens: 500, budget: { requests: 3 } });
      expect((await ask(page, 'Go', viaRelay({ provider }))).error).toMatchObject({
        code: 'authentication',
        message: expect.stringContaining('Sign in'),
      });
      await signIn(page);
      sim.reply(call('ls'), 'Relayed 🌱.', 'Whole.', 'For Bob.');
      expect((await ask(page)).result.text).toBe('Relayed 🌱.');
      expect((await postAll(page, route, [{}]))[0].text).toContain('Whole.');
      expect(sim.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
      expect(sim.requests.map(({ headers, raw }) => [headers.cookie ?? headers.origin, raw.max_tokens])).toEqual([
        [undefined, 500],
        [undefined, 500],
        [undefined, 100],
      ]);
      expect([counter('tokens'), counter('held')]).toEqual([sim.requests.map(used).reduce((a, b) => a + b), 0]);

      const { error, events } = await ask(page);
      expect([error.code, ofType(events, 'retry')]).toEqual(['rate_limited', []]);
      expect(error.message).toContain('used your 3 requests');
      await signIn(page, 'bob');
      expect((await ask(page)).result.text).toBe('For Bob.');
    });

    test('streams at once, passes on a stop, and charges the stopped reply in full', async ({ page, site, sim }) => {
      const { counter, errors } = mount(site, sim, { provider, budget: { tokens: 30_000 } });
      await signIn(page);
      sim.reply({ text: 'Never finished', fault: { type: 'stall' } });
      const { result } = await page.evaluate(async (options) => {
        await start(options);
        const thread = agent.thread('t');
        return drain(thread.send('Go'), ({ type }) => type === 'text' && thread.stop());
      }, viaRelay());
      expect(result).toMatchObject({ status: 'stopped', text: 'Never finished' });
      await expect.poll(() => counter('held')).toBe(0);
      expect(counter('tokens')).toBeGreaterThanOrEqual(32_000 + sim.requests[0].usage.input_tokens);
      expect((await ask(page)).error.message).toContain('used your 30000 tokens');
      expect(errors).toEqual([]);
    });

    test('lets requests made at once pass the budget by one at most', async ({ page, site, sim }) => {
      const { counter } = mount(site, sim, { provider, budget: { tokens: 20_000 } });
      await signIn(page);
      sim.respond(() => ({ text: 'Slowly written.', chunkSize: 4, delayMs: 30, usage: { output_tokens: 8000 } }));
      const bodies = Array(12).fill({ max_tokens: 8000, stream: true, stream_options: { include_usage: false } });
      if (provider === 'anthropic') delete bodies[0].stream_options;
      for (let round = 0; round < 3; round++) await postAll(page, route, bodies);
      expect(sim.requests).toHaveLength(3);
      expect(counter('tokens')).toBe(sim.requests.map(used).reduce((a, b) => a + b));
    });

    test('refuses what the site has not allowed, before the provider hears of it', async ({ page, site, sim }) => {
      mount(site, sim, { provider, maxBodyBytes: 100_000 });
      await signIn(page);
      const says = (part) => ({ messages: [{ role: 'user', content: [part] }] });
      const remote = { type: 'image', source: { type: 'url', url: `${site.url}/a.png` } };
      const refusals = [
        [{ model: 'claude-fable-5-2' }, 400, 'only these models'],
        [{ tools: [{ type: 'web_search_20260318', name: 'web_search' }] }, 400, 'serverTools'],
        [{ mcp_servers: [] }, 400, 'field mcp_servers'],
        [{ n: 50 }, 400, 'field n'],
        [{ max_tokens: -1 }, 400, 'output limit'],
        [{ messages: 'Hi' }, 400, 'array of messages'],
        [says({ type: 'tool_result', content: [remote] }), 400, 'only as data'],
        [says({ type: 'image_url', image_url: { url: remote.source.url } }), 400, 'only as data'],
        [says({ type: 'file', file: { file_id: 'file-1' } }), 400, 'only as data'],
        [says({ type: 'text', text: 'x'.repeat(3e6) }), 413, 'maxBodyBytes'],
      ];
      expect(
        await postAll(
          page,
          route,
          refusals.map(([body]) => body),
        ),
      ).toMatchObject(refusals.map(([, status, words]) => ({ status, text: expect.stringContaining(words) })));
      const status = async (path, init) => (await postAll(page, path, [{}], init))[0].status;
      expect(await status('/api/v1/files')).toBe(404);
      expect(await status(Object.values(ROUTES).find((path) => path !== route))).toBe(404);
      expect(await status(route, { method: 'PUT' })).toBe(405);
      expect(await status(route, { headers: { 'content-type': 'text/plain' } })).toBe(415);
      expect(sim.requests).toEqual([]);
    });

    test('serves a listed origin, with the retry headers, and no other', async ({ page, site, sim }) => {
      const [listing, closed] = [await startSite(), await startSite()];
      onTestFinished(() => Promise.all([listing.close(), closed.close()]));
      const { counter } = mount(listing, sim, { provider, origins: [site.url] });
      mount(closed, sim, { provider });
      const busy = { fault: { type: 'status', status: 429, headers: { 'retry-after-ms': '7' } } };
      sim.reply(busy, 'Across.');
      const { events, result } = await ask(page, 'Go', viaRelay({ baseURL: `${listing.url}/api`, apiKey: 'ann' }));
      expect([result.text, ofType(events, 'retry')[0].delayMs]).toEqual(['Across.', 7]);
      expect(counter('tokens')).toBe(used(sim.requests[1]));

      const elsewhere = { ...viaRelay({ baseURL: `${closed.url}/api`, apiKey: 'ann' }), limits: { retries: 0 } };
      expect((await ask(page, 'Go', elsewhere)).error).toBeDefined();
      const headers = { origin: site.url, authorization: 'Bearer ann' };
      expect((await fetch(closed.url + route, { method: 'POST', headers })).status).toBe(403);
      expect(sim.requests).toHaveLength(2);
    });

    test('never repeats the key, even where the provider does', async ({ page, site, sim }) => {
      mount(site, sim, { provider });
      await signIn(page);
      const headers = { 'request-id': KEY, 'x-echo': KEY, 'set-cookie': 'provider=1' };
      sim.reply(
        { fault: { type: 'status', status: 400, message: `Bad: ${KEY}`, headers } },
        { fault: { type: 'status', status: 401, message: `Wrong key ${KEY.slice(0, 12)}***` } },
        { text: 'Hi', fault: { type: 'error-event', message: `Bad: ${KEY}` } },
      );
      const answers = await postAll(page, route, Array(3).fill({ stream: true }));
      expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 400, 401]);
      expect(JSON.stringify(answers)).not.toContain('sk-site');
      expect(await page.evaluate(() => document.cookie)).toBe('who=ann');
    });
  },
  { apiKey: KEY, dialect: 'openai' },
);

describe('the handler', () => {
  const request = (fields, init) =>
    new Request('http://shop.test/api/v1/messages', {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'anthropic-version': '2026-10-21' },
      body: JSON.stringify({ model: MODEL, max_tokens: 9, messages: [{ role: 'user', content: 'Hi' }], ...fields }),
      ...init,
    });
  const relayTo = ({ url }, options) => createRelay({ apiKey: KEY, baseURL: url, authorize: () => 'ann', ...options });

  test('has a budget by default, which the next day renews', async ({ sim }) => {
    const relay = relayTo(sim);
    sim.respond(() => ({ text: 'Dear.', usage: { input_tokens: 5e6 } }));
    expect([(await relay(request())).status, (await relay(request())).status]).toEqual([200, 429]);
    vi.setSystemTime(Date.now() + 86_400_000);
    onTestFinished(() => vi.useRealTimers());
    expect((await relay(request())).status).toBe(200);
  });

  test('closes the provider’s connection on an abort, before or during the reply, and charges for it', async ({
    site,
  }) => {
    for (const answers of [false, true]) {
      const caller = new AbortController();
      const closed = new Promise((resolve) => {
        site.routes['/v1/messages'] = (_, response) => {
          response.on('close', resolve);
          if (answers) response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': hello\n');
          else caller.abort();
        };
      });
      const relay = relayTo(site, { budget: async () => ({ tokens: 1000 }) });
      const response = await relay(request({}, { signal: caller.signal }));
      await response.body.cancel();
      await closed;
      expect(await (await relay(request())).text()).toContain('used your 1000 tokens');
    }
  });

  test('hides a key that comes in two pieces, and follows no redirect', async ({ site, sim }) => {
    const errors = [];
    const relay = relayTo(site, { onError: (error) => errors.push(error.message) });
    site.routes['/v1/messages'] = (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(`data: ${KEY.slice(0, 9)}`);
      setTimeout(() => response.end(`${KEY.slice(9)}\n\n`), 20);
    };
    expect(await (await relay(request())).text()).toBe('data: [key]\n\n');
    site.routes['/v1/messages'] = { status: 307, headers: { location: `${sim.url}/v1/messages` } };
    expect([(await relay(request())).status, sim.requests, errors]).toEqual([
      502,
      [],
      [expect.stringContaining('307')],
    ]);
  });

  /** Sends one request, and gives the tokens that it was charged. */
  async function chargeFor(site) {
    let charged = 0;
    const store = { add: (key, amount) => (key.startsWith('tokens') ? (charged += amount) : amount) };
    await (await relayTo(site, { store, onError() {} })(request())).text();
    return charged;
  }

  test.for([
    ['cached tokens twice', { prompt_tokens: 100, cache_read_input_tokens: 90, completion_tokens: 5 }, 105],
    ['reasoning only in the total', { prompt_tokens: 10, completion_tokens: 5, total_tokens: 900 }, 900],
  ])('charges what was used where a gateway counts %s', async ([, usage, tokens], { site }) => {
    site.routes['/v1/messages'] = JSON.stringify({ usage });
    expect(await chargeFor(site)).toBe(tokens);
  });

  test('charges for a request that is lost after the provider has worked on it, and not for one that fails at once', async ({
    site,
  }) => {
    onTestFinished(() => vi.useRealTimers());
    for (const lose of [(response) => response.destroy(), (response) => response.writeHead(504).end()]) {
      site.routes['/v1/messages'] = (_, response) => lose(response);
      expect(await chargeFor(site)).toBe(0);
      site.routes['/v1/messages'] = (_, response) => (vi.setSystemTime(Date.now() + 300_000), lose(response));
      expect(await chargeFor(site)).toBeGreaterThan(1000);
    }
  });

  test('hides a key that the site sends in a header or in the URL', async ({ site }) => {
    site.routes['/v1/messages'] = ({ headers, url }, response) =>
      response.writeHead(400).end(`${headers['api-key']} ${url}`);
    const options = { apiKey: undefined, baseURL: `${site.url}?key=${KEY}`, headers: { 'api-key': 'azure-0123456' } };
    expect(await (await relayTo(site, options)(request())).text()).toBe('[key] /v1/messages?key=[key]');
  });

  test('takes the server tools and fields that the site allows, and images', async ({ sim }) => {
    const relay = relayTo(sim, { serverTools: ['web_search_20260318'], fields: ['metadata'] });
    const source = { type: 'base64', media_type: 'image/png', data: Buffer.from(png()).toString('base64') };
    const messages = [{ role: 'user', content: [{ type: 'image', source }] }];
    sim.reply('Allowed.');
    const response = await relay(
      request({ messages, metadata: {}, tools: [{ type: 'web_search_20260318', name: 'web_search' }] }),
    );
    expect(await response.text()).toContain('Allowed.');
  });

  test('stays shut when authorize or the store fails, or a body of unknown length is too long', async ({ sim }) => {
    const fail = () => Promise.reject(new Error('secret detail'));
    for (const options of [
      { authorize: fail },
      { authorize: () => true },
      { store: { add: fail } },
      { store: { add() {} } },
    ]) {
      const response = await relayTo(sim, { onError() {}, ...options })(request());
      expect([response.status, await response.text()]).toEqual([500, expect.not.stringContaining('secret')]);
    }
    const body = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(1000)) });
    expect((await relayTo(sim, { maxBodyBytes: 5000 })(request({}, { body, duplex: 'half' }))).status).toBe(413);
    expect(sim.requests).toEqual([]);
  });

  test.for([
    [{ authorize: undefined }, 'give authorize'],
    [{ apiKey: undefined, baseURL: undefined }, 'apiKey is empty'],
    [{ provider: 'openai' }, 'list the ids'],
    [{ origins: ['*'] }, 'not an origin'],
    [{ budget: { token: 5 } }, 'a budget has only'],
    [{ budget: { tokens: NaN } }, 'a budget has only'],
    [{ model: MODEL }, 'model is not among'],
  ])('refuses the options %o', ([options, words]) => {
    expect(() => relayTo({ url: 'http://127.0.0.1' }, options)).toThrow(words);
  });
});
