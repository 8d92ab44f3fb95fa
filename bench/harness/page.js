// What a task is handed in the page.

/** The site's contender. Nothing of it is fetched before this call. */
export const load = () => import('/contender/index.js');

/** Resolves after so many milliseconds. */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Fails the sample unless `actual` is `expected`. */
export function check(actual, expected, what) {
  const short = (value) => `${value}`.slice(0, 300);
  if (actual !== expected) throw new Error(`Wrong ${what}: expected ${short(expected)}, got ${short(actual)}`);
}

/** Gives the milliseconds that `work` takes, and its result. It leaves the marks `start` and `end` for a trace. */
export async function time(work) {
  const start = performance.mark('start');
  const result = await work();
  return [performance.mark('end').startTime - start.startTime, result];
}

/** `count` files of 2 kB in 50 folders, by path. File number n alone contains `id<n>;`. */
export const files = (count, from = 0) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `d${n % 50}/${from + n}.txt`,
      `${'some plain words\n'.repeat(120)}id${from + n};`,
    ]),
  );

/** Posts the outcome of a task to the server. */
export async function report(task) {
  const outcome = await task().then(
    (result) => ({ result }),
    (error) => ({ error: `${error}` }),
  );
  await fetch('/report', { method: 'POST', body: JSON.stringify(outcome) });
}
