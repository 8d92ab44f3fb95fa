import { AgentError } from '../protocol/errors.js';

const MAX_ALTERNATIVES = 256;
const MAX_LENGTH = 4096;
/** Of all the alternatives together. */
const MAX_EXPANDED = 16 * MAX_LENGTH;

/** Matches one item of a sequence. `null` matches any number of them. */
type Step<Item> = ((item: Item) => boolean) | null;

/**
 * Compiles a glob with `*`, `**`, `?`, `[a-z]` and `{a,b}`. Names that start with a dot are matched like any other.
 * It builds no backtracking expression, so the time is at most the pattern's length times the path's.
 */
export function compileGlob(pattern: string): (path: string) => boolean {
  if (pattern.length > MAX_LENGTH) throw tooLarge(`is over ${MAX_LENGTH} characters`);
  const expanded = expandBraces(pattern);
  if (expanded.join('').length > MAX_EXPANDED) throw tooLarge(`expands to over ${MAX_EXPANDED} characters`);
  const alternatives = expanded.map((alternative) => alternative.split('/').map(compileName));
  return (path) => {
    const names = path.split('/');
    return alternatives.some((steps) => matches(steps, names));
  };
}

/** The directory that holds everything that an absolute pattern can match. */
export function globBase(pattern: string): string {
  const fixed = pattern.split(/[*?[{]/, 1)[0]!;
  return fixed.slice(0, fixed.lastIndexOf('/')) || '/';
}

function compileName(pattern: string): Step<string> {
  if (pattern === '**') return null;
  if (!/[*?[]/.test(pattern)) return (name) => name === pattern;
  const steps = Array.from(pattern.matchAll(/\[([!^]?)(\]?[^\]]*)\]|./gsu), ([token, negated, set]): Step<string> => {
    if (set !== undefined) return compileSet(set, !!negated);
    return token === '*' ? null : (character) => token === '?' || character === token;
  });
  // A name such as [id] also matches itself.
  return (name) => name === pattern || matches(steps, Array.from(name));
}

function compileSet(set: string, negated: boolean): Step<string> {
  const ranges = Array.from(set.matchAll(/(.)(?:-(.))?/gsu), ([, from, to]) => [from!, to ?? from!] as const);
  return (character) => ranges.some(([from, to]) => from <= character && character <= to) !== negated;
}

/** On a mismatch only the latest wildcard takes one more item: earlier ones never need to. */
function matches<Item>(steps: Step<Item>[], items: Item[]): boolean {
  let step = 0;
  let wildcard = -1;
  for (let item = 0, taken = 0; item < items.length;) {
    if (steps[step] === null) [wildcard, taken] = [step++, item];
    else if (steps[step]?.(items[item]!)) [step, item] = [step + 1, item + 1];
    else if (wildcard < 0) return false;
    else [step, item] = [wildcard + 1, ++taken];
  }
  while (steps[step] === null) step++;
  return step === steps.length;
}

function expandBraces(pattern: string): string[] {
  const done = new Set<string>();
  const todo = [pattern];
  for (const next of todo) {
    const group = /\{([^{},]*,[^{}]*)\}/.exec(next);
    if (!group) done.add(next);
    else todo.push(...group[1]!.split(',').map((option) => next.replace(group[0], () => option)));
    if (todo.length > 2 * MAX_ALTERNATIVES) throw tooLarge(`has over ${MAX_ALTERNATIVES} alternatives`);
  }
  return [...done];
}

const tooLarge = (fault: string) => new AgentError('limit_exceeded', `The glob pattern ${fault}. Use a simpler one.`);
