// The agent loop: steps, the main thread, the heap, and long streams.
import assert from 'node:assert/strict';
import { call, endpoint, resultsIn, say } from '../harness/endpoint.js';
import { CHECKPOINTS, DEEPTAB, DURABLE, each, PI, SDK } from './agents.js';

const STEPS = 200;
const RESULT = 'A line of what the tool found, in plain words. '.repeat(4);
const DONE = 'Done.';
const FLOOR = 'floor: a bare worker';

/** Runs in the page. A first message with one call loads each agent's lazy code; the second is timed. */
async function converse({ load, time, check, sleep }, { options, result, reply, lengths }) {
  const seen = [];
  const run = ({ text }) => (seen.push(text.length), `${result}${text.slice(0, 9)}`);
  // The global keeps the conversation alive until the heap is weighed.
  window.send = await (await load()).open({ ...options, run });
  check(await window.send('Hello'), 'Ready', 'first reply');
  await sleep(100);
  const [ms, text] = await time(() => window.send('Go'));
  check(text, reply, 'reply');
  check(seen.slice(1).join(), lengths.join(), 'tool inputs');
  return ms;
}

/** Times a message that is answered with a call for each of `inputs`, then `reply`. */
async function sample(lab, contender, options, { inputs = [], reply = DONE, after }) {
  const texts = ['first', ...inputs];
  const [first, ...calls] = texts.map((text) => call('look', { text }));
  const model = endpoint([first, say('Ready'), ...calls, say(reply)]);
  const site = await lab.site({ contender, routes: model.routes });
  const input = { options, result: RESULT, reply, lengths: inputs.map(({ length }) => length) };
  const outcome = await site.run(converse, input, after);
  assert.deepEqual(
    resultsIn(model.body()),
    texts.map((text) => RESULT + text.slice(0, 9)),
  );
  return outcome;
}

const inputs = Array.from({ length: STEPS }, (_, n) => `item ${n}`);

/** The rows of this file. */
export const loopRows = {
  'step-read': {
    figures: {
      step: {
        title: 'A step with a read-only site tool, of 200',
        unit: 'ms',
        targets: [
          { most: 0.4, of: CHECKPOINTS },
          { most: 0.5, of: DURABLE },
          { most: 1, of: PI, aim: true },
        ],
      },
      heap: { title: 'Heap after those steps, page and worker', unit: 'MB', targets: [{ most: 8 }] },
    },
    subjects: (lab) =>
      each((contender, options) => {
        async function after(ms, tab) {
          const { bytes, workers } = await tab.heap();
          assert.equal(workers, contender === 'deeptab' ? 1 : 0, 'A worker was not weighed.');
          return { step: ms / STEPS, heap: bytes / 1e6 };
        }
        return sample(lab, contender, { ...options, readOnly: true }, { inputs, after });
      }),
  },

  'step-effect': {
    figures: {
      step: { title: 'A step with a tool that has side effects', unit: 'ms', targets: [{ most: 0.5, of: DURABLE }] },
    },
    subjects: (lab) =>
      each(
        async (contender) => ({ step: (await sample(lab, contender, { readOnly: false }, { inputs })) / STEPS }),
        [DEEPTAB, DURABLE],
      ),
  },

  'main-thread': {
    figures: { busy: { title: 'Main-thread time in 200 steps', unit: 'ms', targets: [{ most: 0.25, of: PI }] } },
    subjects(lab) {
      const busy = async (work) => ({ busy: (await lab.mainThreadTasks(work)).reduce((sum, ms) => sum + ms) });
      return {
        ...each((contender) => busy(() => sample(lab, contender, { readOnly: true }, { inputs })), [DEEPTAB, SDK, PI]),
        [FLOOR]: () => busy(() => sample(lab, 'bare-worker', {}, { inputs })),
      };
    },
  },

  'deltas-text': {
    figures: { ms: { title: '20,000 text deltas', unit: 'ms', targets: [{ most: 0.5, of: PI }] } },
    subjects: (lab) =>
      each(async (contender, options) => ({
        ms: await sample(lab, contender, { ...options, readOnly: true }, { reply: ' word'.repeat(20_000) }),
      })),
  },

  'deltas-input': {
    figures: { ms: { title: '200 kB of tool input', unit: 'ms', targets: [{ most: 0.5, of: PI }] } },
    subjects(lab) {
      const time = async (contender, options) => ({
        ms: await sample(lab, contender, { ...options, readOnly: true }, { inputs: ['word '.repeat(40_000)] }),
      });
      return { ...each(time), [FLOOR]: () => time('bare-worker') };
    },
  },
};
