/** `find` counts sizes and ages in whole units, and knows `-mmin`. */
import { wrap, type FindTest } from './internals.js';

const UNITS: Record<string, number> = { c: 1, b: 512, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };
const MINUTE_MS = 60_000;

const agesIn = (test?: FindTest | null): FindTest[] =>
  !test ? [] : test.type === 'mtime' ? [test] : [test.left, test.expr, test.right].flatMap(agesIn);

wrap('findParse', (original, args, from) => {
  const parsed = original(
    args.map((arg) => (arg === '-mmin' ? '-mtime' : arg)),
    from,
  );
  const names = args.filter((arg) => arg === '-mmin' || arg === '-mtime');
  agesIn(parsed.expr).forEach((test, at) => (test.unit = names[at]!));
  return parsed;
});

wrap('findTest', (original, test, file) => {
  const outcome = original(test, file);
  if (test.type !== 'size' && test.type !== 'mtime') return outcome;
  const minutes = (Date.now() - file.mtime) / MINUTE_MS;
  const age =
    test.unit !== '-mmin' ? Math.floor(minutes / 1440) : test.comparison === 'exact' ? Math.ceil(minutes) : minutes;
  const difference = test.type === 'size' ? Math.ceil(file.size / UNITS[test.unit]!) - test.value : age - test.days;
  return { ...outcome, matches: Math.sign(difference) === { less: -1, exact: 0, more: 1 }[test.comparison] };
});
