import { inspect } from 'node-inspect-extracted';
import { encode } from '../../../fs/bytes.js';
import type { Invocation } from '../../../protocol/sandbox.js';
import { createConsole } from '../node/builtins/console.js';
import { createFetch } from '../node/builtins/fetch.js';
import { inspectWebClasses } from '../node/builtins/inspect-web.js';
import { describeThrown, tidyStacks } from '../node/errors.js';
import { evaluate } from '../node/modules/syntax.js';
import type { System } from '../program.js';
import { rewrite } from './rewrite.js';

/** The call that is being served. Between calls there is none, and nothing is printed or sent. */
let current: System | undefined;
const timers = new Set<ReturnType<typeof setTimeout>>();
const { setTimeout: later, setInterval: every, clearTimeout: cancel } = globalThis;

const never = () => new Promise<never>(() => {});
const print = (text: string) => current?.stdout(encode(text));

/** Makes a request for the current call. If that call ends first, the code that waits is never woken. */
async function during<T>(request: (system: System) => Promise<T>): Promise<T> {
  const system = current;
  if (!system) return never();
  return request(system).finally(() => current === system || never());
}

function toolNamed(name: string) {
  return async (input: unknown = {}) => {
    // As JSON, which is all that a model could send.
    const json = JSON.stringify(input);
    const { text, isError } = await during((system) =>
      system.request<{ text: string; isError: boolean }>('tool', { name, json }),
    );
    if (isError) throw Object.assign(new Error(text), { tool: name });
    return text;
  };
}

function define(name: string, value: unknown): void {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}

function tracked(start: typeof setTimeout | typeof setInterval) {
  return (...args: Parameters<typeof setTimeout>) => {
    const timer = current && start(...args);
    if (timer) timers.add(timer);
    return timer;
  };
}

tidyStacks();
inspectWebClasses();
define('console', createConsole(print, print));
define(
  'fetch',
  createFetch((request) => during((system) => system.fetch(request))),
);
define('setTimeout', tracked(later));
define('setInterval', tracked(every));
define('require', () => {
  throw new Error('eval has no modules. Use tools, or run node with execute.');
});
for (const type of ['error', 'unhandledrejection']) {
  (globalThis as unknown as EventTarget).addEventListener(type, (event) => {
    event.preventDefault();
    print(`${describeThrown('reason' in event ? event.reason : (event as ErrorEvent).error)}\n`);
  });
}

const declared = new Set<string>();

/** Code in braces is an object if it can be, as in a browser's console. */
function compile(code: string): ReturnType<typeof rewrite> {
  try {
    if (/^\s*\{.*\}\s*$/s.test(code)) return rewrite(`(${code})`);
  } catch {
    // It is a block.
  }
  return rewrite(code);
}

/** Runs one call of `eval`. `argv` is the code, then the names of the tools. */
export async function interpret({ argv: [code, ...tools] }: Invocation, system: System): Promise<number> {
  // A copy, by which this call is told from the next.
  current = { ...system };
  const known = Object.fromEntries(tools.map((name) => [name, toolNamed(name)]));
  // A name that is not listed still goes to the gate, which says what there is.
  const get = (_: object, name: string | symbol): unknown =>
    name in known || typeof name === 'symbol' || /^(then|toJSON|href|inspect)$/.test(name)
      ? Reflect.get(known, name)
      : toolNamed(name);
  define('tools', new Proxy(known, { get }));
  try {
    const { source, names } = compile(code!);
    for (const name of names.filter((name) => !declared.has(name))) {
      // The worker's own globals, such as `name` and `location`, would convert or ignore what is assigned.
      define(name, Reflect.get(globalThis, name));
      declared.add(name);
    }
    const result: { value?: unknown } = {};
    const returned = await (evaluate(source, 'eval') as (box: object) => Promise<unknown>)(result);
    const value = returned === undefined ? await result.value : returned;
    const options = { depth: 8, maxArrayLength: 1000, maxStringLength: null };
    if (value !== undefined) print(`${typeof value === 'string' ? value : inspect(value, options)}\n`);
    return 0;
  } catch (error) {
    print(`${describeThrown(error)}\n`);
    return 1;
  } finally {
    current = undefined;
    for (const timer of timers) cancel(timer);
    timers.clear();
  }
}
