// Measures the built package beside its peers, or alone at two sizes. docs/benchmarks.md gives the method.
import { parseArgs } from 'node:util';
import { startLab } from './harness/lab.js';
import { measure } from './harness/measure.js';
import { peerTables, print, wideTable, write } from './harness/report.js';
import { chatRows } from './rows/chat.js';
import { fileRows } from './rows/files.js';
import { firstReplyRows } from './rows/first-reply.js';
import { loopRows } from './rows/loop.js';
import { pythonRows } from './rows/python.js';
import { skillRows } from './rows/wide/skills.js';
import { storageRows } from './rows/wide/storage.js';
import { threadRows } from './rows/wide/threads.js';
import { toolRows } from './rows/wide/tools.js';

const SUITES = {
  peers: {
    rows: { ...firstReplyRows, ...loopRows, ...fileRows, ...pythonRows, ...chatRows },
    rounds: 3,
    tables: peerTables,
  },
  wide: { rows: { ...threadRows, ...skillRows, ...storageRows, ...toolRows }, rounds: 1, tables: wideTable },
};
const USAGE = `Usage: npm run bench -- [wide] [FILTER...] [--rounds N] [--only NAME,...] [--write]
Rows: ${Object.keys(SUITES.peers.rows).join(', ')}
Rows of wide: ${Object.keys(SUITES.wide.rows).join(', ')}`;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { rounds: { type: 'string' }, only: { type: 'string' }, write: { type: 'boolean' } },
  });
  const name = positionals.includes('wide') ? 'wide' : 'peers';
  const filters = positionals.filter((part) => part !== 'wide');
  const all = Object.entries(SUITES[name].rows);
  const unknown = filters.find((part) => !all.some(([id]) => id.includes(part)));
  const rounds = Number(values.rounds ?? SUITES[name].rounds);
  if (unknown) throw new Error(`No row has "${unknown}" in its name.`);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number from 1.');
  if (values.write && (filters.length || values.only))
    throw new Error('--write replaces a whole table, so it takes no filter and no --only.');
  return {
    name,
    rounds,
    rows: all.filter(([id]) => !filters.length || filters.some((part) => id.includes(part))),
    wanted: (subject) => !values.only || values.only.split(',').some((part) => subject.includes(part)),
    writes: values.write,
  };
}

async function run({ name, rows, rounds, wanted, writes }) {
  const lab = await startLab();
  const [figures, failed] = [[], []];
  try {
    for (const [id, row] of rows) {
      const start = Date.now();
      try {
        const measured = await measure(lab, row, { rounds, wanted });
        console.log(`\n[${id}, ${Math.round((Date.now() - start) / 1000)} s]`);
        measured.forEach(print);
        figures.push(...measured);
      } catch (error) {
        console.error(`\n[${id}] failed. ${error.message}`);
        failed.push(id);
      }
      await lab.closeSites();
    }
  } finally {
    await lab.close();
  }
  if (failed.length) {
    console.error(`\nThese rows failed${writes ? ', so nothing was written' : ''}: ${failed.join(', ')}.`);
    process.exitCode = 1;
  } else if (writes) await write(name, SUITES[name].tables(figures), { version: lab.version, rounds });
}

let request;
try {
  request = readArguments();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
await run(request);
