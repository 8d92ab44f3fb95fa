// What every agent is given. Each contender exports `open({ run, readOnly })`, which gives a function that sends a
// message in one conversation and resolves with the reply's text. `run` is the site's tool; without it there is none.

export const MODEL = 'claude-sonnet-5-6';
export const KEY = 'not-a-key';
export const SYSTEM = 'You help customers of a plant shop.';
export const MAX_STEPS = 10_000;
export const TOOL = {
  name: 'look',
  description: 'Looks something up.',
  schema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
};
