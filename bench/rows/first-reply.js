// What it takes to get going: bytes, time and characters; and whether requests keep a cacheable prefix.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { extendsRequest } from '../../dist/node/testing.js';
import { call, endpoint, say } from '../harness/endpoint.js';
import { ROOT } from '../harness/lab.js';
import { AI, DEEPAGENTS, DEEPTAB, DURABLE, each, PI, SDK } from './agents.js';

const WARMED = 'deeptab, warmed';

/** Runs in the page. Gives the time of day at which it began or, when `warm`, at which it sent the first message. */
async function greet({ load, check, sleep }, { options, messages = 1 }) {
  await sleep(200);
  let began = Date.now();
  const send = await (await load()).open({ ...options, run: options.readOnly && (() => 'Seen.') });
  if (options.warm) began = await sleep(300).then(Date.now);
  for (let n = 0; n < messages; n++) check(await send('Hello'), 'Ready', 'reply');
  return began;
}

async function firstReply(lab, contender, options) {
  const model = endpoint([say('Ready')]);
  const site = await lab.site({ contender, routes: model.routes });
  const began = await site.run(greet, { options });
  return { site, ms: model.arrivals[0] - began, request: model.body() };
}

/** The figures of `npm run size`, in kB. */
function ownSizes() {
  const { stdout, stderr } = spawnSync(process.execPath, ['scripts/size.js'], { cwd: ROOT, encoding: 'utf8' });
  const of = (label) => {
    const [, kB, verdict, budget] = stdout.match(new RegExp(`^${label} +([\\d.]+) kB (of|OVER) (\\d+)`, 'm')) ?? [];
    assert(kB, `scripts/size.js gave no figure for "${label}". ${stderr}`);
    // Rounding must not bring a figure back within its budget.
    return verdict === 'OVER' ? Math.max(Number(kB), Number(budget) + 0.1) : Number(kB);
  };
  return { launcher: of('Launcher'), code: of('First reply, no UI'), chat: of('First reply, launcher and chat') };
}

async function peerSize(lab, contender) {
  const { site } = await firstReply(lab, contender, {});
  let bytes = 0;
  for (const path of new Set(site.hits.filter((hit) => hit.startsWith('/contender/'))))
    bytes += gzipSync(await (await fetch(site.url + path)).arrayBuffer()).length;
  return { code: bytes / 1000 };
}

const characters = (request) => JSON.stringify(request).length;

/** What each of 50 more skills adds to the first request, beyond its name and description. */
async function charactersPerSkill(lab) {
  const description = 'Does one job well. Use it when that job comes up.';
  const name = (n) => `skill-${100 + n}`;
  const skill = (_, n) => [`${name(n)}/SKILL.md`, `---\nname: ${name(n)}\ndescription: ${description}\n---\nDo it.`];
  async function withSkills(length) {
    const files = Object.fromEntries(Array.from({ length }, skill));
    const { request } = await firstReply(lab, 'deeptab', { skills: [{ files }] });
    assert.equal(JSON.stringify(request).split(description).length - 1, length, 'The catalog is not whole.');
    return characters(request);
  }
  return ((await withSkills(60)) - (await withSkills(10))) / 50 - name(0).length - description.length;
}

/** The rows of this file. */
export const firstReplyRows = {
  size: {
    rounds: 1,
    figures: {
      launcher: { title: 'Script tag until first use, gzip', unit: 'kB', targets: [{ most: 3 }] },
      code: { title: 'All code to a first reply, no UI', unit: 'kB', targets: [{ most: 65 }, { most: 48, aim: true }] },
      chat: { title: 'The same with the chat', unit: 'kB', targets: [{ most: 110 }] },
    },
    subjects: (lab) => ({
      [DEEPTAB]: async () => ownSizes(),
      ...each((contender) => peerSize(lab, contender), [SDK, PI, DURABLE, DEEPAGENTS, AI]),
    }),
  },

  start: {
    figures: {
      ms: {
        title: 'Start to first request',
        unit: 'ms',
        targets: [
          { most: 0.5, of: DEEPAGENTS },
          { subject: WARMED, most: 0.5, of: PI },
        ],
      },
    },
    subjects(lab) {
      const sample = async (contender, options) => ({
        ms: (await firstReply(lab, contender, { ...options, readOnly: true })).ms,
      });
      return {
        ...each(sample),
        [WARMED]: () => sample('deeptab', { warm: true }),
        [`${PI}, warmed`]: () => sample('pi', { warm: true }),
      };
    },
  },

  prompt: {
    rounds: 1,
    figures: {
      request: {
        title: 'First request with default tools',
        unit: 'characters',
        targets: [{ most: 1, of: DEEPAGENTS }],
      },
      tools: { title: 'Tools in that request', unit: '' },
      skill: { title: 'A skill, beyond its name and description', unit: 'characters', targets: [{ most: 20 }] },
    },
    subjects: (lab) =>
      each(
        async (contender) => {
          const { request } = await firstReply(lab, contender, {});
          const figures = { request: characters(request), tools: request.tools.length };
          return contender === 'deeptab' ? { ...figures, skill: await charactersPerSkill(lab) } : figures;
        },
        [DEEPTAB, DEEPAGENTS],
      ),
  },

  cache: {
    rounds: 1,
    figures: { broken: { title: 'Requests, of 30, that do not extend the last', unit: '', targets: [{ most: 0 }] } },
    subjects: (lab) =>
      each(
        async (contender) => {
          const script = (_, n) => (n % 10 === 9 ? say('Ready') : call('look', { text: `item ${n}` }));
          const model = endpoint(Array.from({ length: 30 }, script), { keep: true });
          const site = await lab.site({ contender, routes: model.routes });
          await site.run(greet, { options: { readOnly: true }, messages: 3 });
          const breaks = (_, n) => n > 0 && !extendsRequest(model.body(n - 1), model.body(n));
          return { broken: model.arrivals.filter(breaks).length };
        },
        [DEEPTAB, DEEPAGENTS],
      ),
  },
};
