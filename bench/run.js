// Measures the built package beside its peers. docs/benchmarks.md gives the options and the method.
import { parseArgs } from 'node:util';
import { startLab } from './harness/lab.js';
import { measure } from './harness/measure.js';
import { print } from './harness/report.js';
import { loopRows } from './rows/loop.js';

const { values: options, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '3' }, only: { type: 'string' } },
});
const rows = Object.entries(loopRows).filter(([id]) => !filters.length || filters.some((part) => id.includes(part)));
const wanted = (name) => !options.only || options.only.split(',').some((part) => name.includes(part));

const lab = await startLab();
try {
  for (const [id, row] of rows) {
    try {
      (await measure(lab, row, { rounds: Number(options.rounds), wanted })).forEach(print);
    } catch (error) {
      console.error(`\nThe row ${id} failed. ${error.message}`);
      process.exitCode = 1;
    }
    await lab.closeSites();
  }
} finally {
  await lab.close();
}
