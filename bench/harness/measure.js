// Takes a row's samples, and works out its figures and verdicts.

const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};
const spread = (values) => ({ median: median(values), least: Math.min(...values), most: Math.max(...values) });

/**
 * Measures a row. Each round takes one sample of every subject, and starts one subject later than the round before.
 *
 * `row.subjects(lab, rounds)` gives, by name, functions that take a checked sample: a number for each key of `row.figures` that
 * applies. `row.rounds` caps the rounds. A figure has a `title`, a `unit` and `targets`. A target bounds its `subject`,
 * by default the first, to at `most` a value, or that many times the subject that `of` names. An `aim` is not binding.
 * Each result has the first subject's ratio to it, unless the figure sets `ratios: false`.
 */
export async function measure(lab, row, { rounds, wanted }) {
  const count = Math.min(rounds, row.rounds ?? Infinity);
  const offered = await row.subjects(lab, count);
  const [main] = Object.keys(offered);
  const subjects = Object.entries(offered).filter(([name]) => wanted(name));
  const samples = new Map(subjects.map(([name]) => [name, []]));
  for (let round = 0; round < count; round++) {
    for (const turn of subjects.keys()) {
      const [name, sample] = subjects[(turn + round) % subjects.length];
      const failed = (cause) => Promise.reject(new Error(`${name}: ${cause.message}`, { cause }));
      samples.get(name).push(await sample().catch(failed));
    }
  }

  return Object.entries(row.figures).flatMap(([key, { title, unit, targets = [], ratios = true }]) => {
    const values = new Map(
      [...samples].filter(([, [first]]) => key in first).map(([name, all]) => [name, all.map((one) => one[key])]),
    );
    if (!values.size) return [];
    const [first] = values.keys();
    const ratio = (subject, of) => spread(values.get(subject).map((value, round) => value / values.get(of)[round]));
    const verdicts = targets
      .map((target) => ({ subject: main, ...target }))
      .filter(({ subject, of }) => values.has(subject) && (!of || (of !== subject && values.has(of))))
      .map((target) => {
        const measured = target.of ? ratio(target.subject, target.of) : spread(values.get(target.subject));
        return { ...target, measured, met: measured.median <= target.most };
      });
    const results = [...values].map(([name, all]) => ({
      name,
      value: spread(all),
      ratio: ratios && name !== first && !all.includes(0) ? ratio(first, name) : undefined,
    }));
    return { title, unit, results, verdicts };
  });
}
