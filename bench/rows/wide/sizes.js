/**
 * A row that takes `sample(lab, size)` at the usual size and at ten times that. `titles` names each of the sample's
 * times, and `noun` is what the size counts.
 */
export const atTwoSizes = (usual, noun, titles, sample) => ({
  figures: Object.fromEntries(Object.entries(titles).map(([key, title]) => [key, { title, unit: 'ms' }])),
  subjects: (lab) =>
    Object.fromEntries(
      [usual * 10, usual].map((size) => [`${size.toLocaleString('en-US')} ${noun}`, () => sample(lab, size)]),
    ),
});

/** A sample that runs the tasks in turn, each in a new tab of one new site, and merges their times. */
export const inTabs =
  (...tasks) =>
  async (lab, size, served) => {
    const site = await lab.site({ contender: 'package', ...served });
    const times = {};
    for (const task of tasks) Object.assign(times, await site.run(task, { size }));
    return times;
  };
