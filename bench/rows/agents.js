// The agents that are compared: each one's file in contenders/, and what its `open` is given.

export const DEEPTAB = 'deeptab';
export const SDK = 'bare SDK';
export const PI = 'pi-agent-core';
export const DURABLE = 'pi-durable';
export const DEEPAGENTS = 'deepagents';
export const CHECKPOINTS = 'deepagents with checkpoints';
export const AI = 'AI SDK';

const AGENTS = {
  [DEEPTAB]: ['deeptab'],
  [SDK]: ['sdk'],
  [PI]: ['pi'],
  [DURABLE]: ['pi-durable'],
  [DEEPAGENTS]: ['deepagents'],
  [CHECKPOINTS]: ['deepagents', { checkpoints: true }],
  [AI]: ['ai'],
};

/** A row's subjects: `sample(contender, options)` for each of the named agents. By default, for all. */
export const each = (sample, names = Object.keys(AGENTS)) =>
  Object.fromEntries(names.map((name) => [name, () => sample(AGENTS[name][0], AGENTS[name][1] ?? {})]));
