import type { Callback, Context } from '../context.js';
import { describeThrown } from '../errors.js';

type Hook = 'before' | 'after' | 'beforeEach' | 'afterEach';
type Flags = { skip?: boolean | string; todo?: boolean | string };

interface Test extends Flags {
  name: string;
  body?: Callback;
  suite?: boolean;
  parent?: Test;
  children: Test[];
  hooks: Record<Hook, Callback[]>;
}

const HOOKS = ['before', 'after', 'beforeEach', 'afterEach'] as const;
const noHooks = (): Test['hooks'] => ({ before: [], after: [], beforeEach: [], afterEach: [] });

function define(parent: Test, args: unknown[], flags: Partial<Test>): Test {
  const body = args.find((arg) => typeof arg === 'function') as Callback | undefined;
  const { skip, todo } = (args.find((arg) => typeof arg === 'object') ?? {}) as Flags;
  const name = typeof args[0] === 'string' ? args[0] : body?.name || '<anonymous>';
  return { name, body, skip, todo, ...flags, parent, children: [], hooks: noHooks() };
}

const since = (began: number) => (performance.now() - began).toFixed(1);

/** `node:test` without mocks: tests run one after another, and are reported as TAP. */
export function createTest({ loop, process }: Context) {
  const root: Test = { name: '', children: [], hooks: noHooks() };
  const counts = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };
  let collecting = root;
  let queue: Promise<unknown> | undefined;
  let unfinished = 0;

  const print = (depth: number, text: string) => process.stdout.write(`${text.replace(/^/gm, '    '.repeat(depth))}\n`);
  const inherited = (test: Test | undefined, hook: Hook): Callback[] =>
    test ? [...inherited(test.parent, hook), ...test.hooks[hook]] : [];

  async function call(callbacks: Callback[], context?: object): Promise<void> {
    for (const callback of callbacks) {
      if (callback.length < 2) await callback(context);
      else
        await new Promise((resolve, reject) =>
          callback(context, (error: unknown) => (error ? reject(error) : resolve(0))),
        );
    }
  }

  async function perform(test: Test, depth: number): Promise<void> {
    let passed = Promise.resolve(true);
    let number = 0;
    const start = (child: Test) => {
      const place = ++number;
      return (passed = passed.then(async (so) => (await run(child, place, depth + 1)) && so));
    };
    const context = {
      ...Object.fromEntries(HOOKS.map((hook) => [hook, (callback: Callback) => void test.hooks[hook].push(callback)])),
      name: test.name,
      test: (...args: unknown[]) => start(define(test, args, {})),
      skip: (why?: string) => void (test.skip = why ?? true),
      todo: (why?: string) => void (test.todo = why ?? true),
      diagnostic: (text: string) => print(depth, `# ${text}`),
    };
    try {
      await call(test.suite ? test.hooks.before : inherited(test.parent, 'beforeEach'), context);
      if (test.suite) test.children.forEach((child) => void start(child));
      else if (test.body) await call([test.body], context);
      if (!(await passed)) throw new Error('A subtest failed.');
    } finally {
      if (number) print(depth + 1, `1..${number}`);
      await call([...(test.suite ? [] : inherited(test.parent, 'afterEach').reverse()), ...test.hooks.after], context);
    }
  }

  async function run(test: Test, number: number, depth: number): Promise<boolean> {
    print(depth, `# Subtest: ${test.name}`);
    const began = performance.now();
    const failure = test.skip ? undefined : await perform(test, depth).then(() => undefined, describeThrown);
    const why = test.skip || test.todo;
    const note = why ? ` # ${test.skip ? 'SKIP' : 'TODO'}${why === true ? '' : ` ${why}`}` : '';
    print(depth, `${failure ? 'not ok' : 'ok'} ${number} - ${test.name}${note}`);
    const error = failure ? `  error: |-\n${failure.replace(/^/gm, '    ')}\n` : '';
    print(depth, `  ---\n  duration_ms: ${since(began)}\n${error}  ...`);
    counts[test.suite ? 'suites' : 'tests']++;
    if (!test.suite) counts[test.skip ? 'skipped' : test.todo ? 'todo' : failure ? 'fail' : 'pass']++;
    if (failure && !why) process.exitCode = 1;
    return !failure || !!why;
  }

  function begin(): Promise<unknown> {
    const began = performance.now();
    print(0, 'TAP version 13');
    process.once('beforeExit', () => call(root.hooks.after));
    process.once('exit', () => {
      counts.cancelled = unfinished;
      if (unfinished) process.exitCode = 1;
      print(
        0,
        [
          `1..${root.children.length}`,
          ...Object.entries({ ...counts, duration_ms: since(began) }).map(([name, count]) => `# ${name} ${count}`),
        ].join('\n'),
      );
    });
    return new Promise<void>((resolve) => loop.later(resolve)).then(() => call(root.hooks.before));
  }

  function add(args: unknown[], flags: Partial<Test>): Promise<unknown> {
    const parent = collecting;
    const test = define(parent, args, flags);
    const number = parent.children.push(test);
    if (test.suite && !test.skip) {
      collecting = test;
      try {
        test.body?.({ name: test.name });
      } finally {
        collecting = parent;
      }
    }
    if (parent !== root) return Promise.resolve();
    unfinished++;
    return (queue = (queue ?? begin())
      .then(() => run(test, number, 0))
      .then(() => {
        unfinished--;
      }));
  }

  function declarer(suite: boolean) {
    const marked =
      (flags: Flags) =>
      (...args: unknown[]) =>
        add(args, { suite, ...flags });
    return Object.assign(marked({}), { only: marked({}), skip: marked({ skip: true }), todo: marked({ todo: true }) });
  }

  const [test, suite] = [declarer(false), declarer(true)];
  const hooks = HOOKS.map((hook) => [hook, (callback: Callback) => void collecting.hooks[hook].push(callback)]);
  return Object.assign(test, { test, it: test, suite, describe: suite }, Object.fromEntries(hooks) as object);
}
