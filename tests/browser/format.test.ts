import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, ofType, test } from '../support/browser.js';
import { largeFile, rawStorage } from '../support/raw.js';

// The fixture stands for data on users' devices. If this fails, mend the build: never record the fixture again.
const read = (name) => readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url));
const large = largeFile();

const WAYS = {
  'as it was stored': (page) =>
    page.evaluate(
      ([dump, large]) => raw.load(dump, large).then(() => start()),
      [JSON.parse(read('stored.json')), large.toString('base64')],
    ),
  'as it was exported': (page) =>
    page.evaluate(
      (zip) => start().then(() => agent.import(new Blob([Uint8Array.fromBase64(zip)]))),
      Buffer.concat([read('export.head.bin'), large, read('export.tail.bin')]).toString('base64'),
    ),
};

test.for(Object.keys(WAYS))('format 1 opens and goes on, %s', async (way, { page, sim }) => {
  await page.evaluate(rawStorage);
  await WAYS[way](page);
  expect(await page.evaluate(() => raw.view())).toMatchObject(JSON.parse(read('shown.json')));

  sim.reply('Poured.');
  const { events, result } = await page.evaluate(() => {
    const thread = agent.thread('pending');
    return drain(
      thread.resume(),
      ({ type, callId }) => type === 'approval' && thread.decide(callId, { type: 'approve' }),
    );
  });
  expect(ofType(events, 'approval')).toMatchObject([{ callId: 'second' }]);
  expect(result.text).toBe('Poured.');
  expect(toolResults(sim.requests[0])[0].text).toContain('mint\n/workspace/pots');

  sim.reply(call('read_file', { file_path: '/tmp/note.txt' }), 'More tea.');
  expect(await page.evaluate(() => agent.thread('finished').send('More').result)).toMatchObject({ text: 'More tea.' });
  const last = sim.requests.at(-1);
  expect(toolResults(last)[0].text).toContain('Mint');
  for (const kept of ['a note is taken', 'Steep for three minutes', 'Brewed.'])
    expect(JSON.stringify(last.body.messages)).toContain(kept);
});
