import { beforeEach, describe } from 'vitest';
import { ofType, test } from './browser.js';

/** Makes `provider` the default of `start` in the pages of the tests around this call. */
export function useProvider(provider, simOptions = {}) {
  test.override({ simOptions });
  beforeEach(({ context }) =>
    context.addInitScript((provider) => {
      const plain = window.start;
      window.start = (options = {}) => plain({ ...options, model: { provider, ...options.model } });
    }, provider),
  );
}

/** Declares a suite once for each adapter. Chat completions are llama.cpp's, which show their reasoning. */
export function onBothAdapters(name, suite, simOptions) {
  describe.for(['anthropic', 'openai'])(`${name}, with %s`, (provider) => {
    useProvider(provider, { dialect: 'llama.cpp', ...simOptions });
    suite(provider);
  });
}

export const last = (sim) => sim.requests.at(-1).body;

/** What a page that shows deltas, and honours `discard`, has on screen. */
export function streamed(events, type = 'text') {
  const kept = events.slice(events.findLastIndex((event) => event.type === 'discard') + 1);
  return ofType(kept, type)
    .map(({ delta }) => delta)
    .join('');
}

/** The start of a PNG, which is all that the simulator reads. */
export function png(side = 1) {
  const bytes = Buffer.from('89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de', 'hex');
  bytes.writeUInt32BE(side, 16);
  return [...bytes];
}

/** The images and PDFs of a request, those in results included. */
export function mediaOf({ messages }) {
  const blocks = messages.flatMap(({ content }) => content).flatMap((block) => block.content ?? block);
  return blocks.filter(({ source }) => source).map(({ source }) => source);
}
