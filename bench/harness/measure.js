// Takes a row's samples, and works out its figures and verdicts.

const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};
const spread = (values) => ({ median: median(values), least: Math.min(...values), most: Math.max(...values) });

/**
 * Measures a row. Each round takes one sample of every subject, and starts one subject later than the round before.
 *
 * `row.subjects(lab)` gives, by name, functions that take a checked sample: a number for each key of `row.figures` that
 * applies. `row.rounds` caps the rounds. A figure has a `title`, a `unit` and `targets`. A target bounds its `subject`,
 * by default the first, to at `most` a value, or that many times the subject that `of` names. An `aim` is not binding.
 */
export async function measure(lab, row, { rounds, wanted }) {
  const subjects = Object.entries(await row.subjects(lab)).filter(([name]) => wanted(name));
  const samples = new Map(subjects.map(([name]) => [name, []]));
  for (let round = 0; round < Math.min(rounds, row.rounds ?? Infinity); round++) {
    for (const turn of subjects.keys()) {
      const [name, sample] = subjects[(turn + round) % subjects.length];
      const failed = (cause) => Promise.reject(new Error(`${name}: ${cause.message}`, { cause }));
      samples.get(name).push(await sample().catch(failed));
    }
  }

  return Object.entries(row.figures).flatMap(([key, { title, unit, targets = [] }]) => {
    const values = new Map(
      [...samples].filter(([, [first]]) => key in first).map(([name, all]) => [name, all.map((one) => one[key])]),
    );
    if (!values.size) return [];
    const [first] = values.keys();
    const ratio = (subject, of) => spread(values.get(subject).map((value, round) => value / values.get(of)[round]));
    const verdicts = targets
      .map((target) => ({ subject: first, ...target }))
      .filter(({ subject, of }) => values.has(subject) && (!of || (of !== subject && values.has(of))))
      .map((target) => {
        const measured = target.of ? ratio(target.subject, target.of) : spread(values.get(target.subject));
        return { ...target, measured, met: measured.median <= target.most };
      });
    const results = [...values].map(([name, all]) => ({
      name,
      value: spread(all),
      ratio: name === first ? undefined : ratio(first, name),
    }));
    return { title, unit, results, verdicts };
  });
}
