// Words the figures, for the terminal and for docs/benchmarks.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { ROOT } from './lab.js';

const PAGE = join(ROOT, 'docs/benchmarks.md');

const number = (value) =>
  value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
const times = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: value < 1 ? 2 : 3 });
const range = ({ median, least, most }, unit, word = number) =>
  `${word(median)}${unit}${least === most ? '' : ` (${word(least)} to ${word(most)})`}`;
const amount = (spread, unit) => range(spread, unit && ` ${unit}`);
const ratio = (spread) => range(spread, '×', times);

function verdict({ subject, most, of, aim, measured, met }, { unit }) {
  const who = subject === 'deeptab' ? '' : `${subject}: `;
  return [
    `${who}${aim ? 'aim: ' : ''}≤ ${of ? `${most}× ${of}` : `${number(most)} ${unit}`.trim()}`,
    of ? ratio(measured) : amount(measured, unit),
    met ? 'met' : aim ? 'not reached' : 'MISSED',
  ];
}

/** Prints a figure: each subject, the first one's ratio to it, and the targets. */
export function print(figure) {
  console.log(figure.title);
  for (const result of figure.results) {
    const against = result.ratio ? ratio(result.ratio) : '';
    console.log(`  ${result.name.padEnd(48)}${amount(result.value, figure.unit).padEnd(34)}${against}`.trimEnd());
  }
  for (const [target, measured, outcome] of figure.verdicts.map((one) => verdict(one, figure)))
    console.log(`  ${target.padEnd(48)}${measured.padEnd(34)}${outcome}`);
}

const table = (head, rows) =>
  [head, head.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
/** Puts a figure's title before the first of its lines. */
const titled = (figure, lines) => lines.map((cells, n) => [n ? '' : figure.title, ...cells]);

/** The tables of the run against the peers. */
export function peerTables(figures) {
  const targets = (figure) => figure.verdicts.map((one) => verdict(one, figure));
  const results = ({ results, unit }) =>
    results.map((result) => [result.name, amount(result.value, unit), result.ratio ? ratio(result.ratio) : '']);
  const lines = (of) => figures.flatMap((figure) => titled(figure, of(figure)));
  return [
    table(['Measure', 'Target', 'Measured', 'Outcome'], lines(targets)),
    '### Every figure',
    table(['Measure', 'Subject', 'Median (range)', 'The first subject ÷ this'], lines(results)),
  ].join('\n\n');
}

/** The table of the run at two sizes, whose figures have the larger first. */
export function wideTable(figures) {
  const line = ({ title, unit, results: [large, usual] }) => [
    title,
    `${usual.name}; ${large.name}`,
    amount(usual.value, unit),
    amount(large.value, unit),
    ratio(usual.ratio),
  ];
  return table(['Measure', 'Sizes', 'Usual', 'Ten times that', 'Ratio'], figures.map(line));
}

/** Replaces what lies between the comments `name` and `/name` in docs/benchmarks.md. */
export async function write(name, tables, { version, rounds }) {
  const hardware = `${cpus().length} cores of ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB, ${type()}`;
  const setting = `Chromium ${version} on ${hardware}, at a load average of ${loadavg()[1].toFixed(0)}. ${rounds} round${rounds === 1 ? '' : 's'}.`;
  const section = new RegExp(`(?<=<!-- ${name} -->)[^]*(?=<!-- /${name} -->)`);
  const page = readFileSync(PAGE, 'utf8');
  if (!section.test(page)) throw new Error(`${PAGE} lacks the comments <!-- ${name} --> and <!-- /${name} -->.`);
  const text = page.replace(section, () => `\n\n${setting}\n\n${tables}\n\n`);
  writeFileSync(PAGE, await format(text, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
}
