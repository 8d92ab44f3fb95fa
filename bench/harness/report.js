// Words the figures, for the terminal and for docs/benchmarks.md.

const number = (value) =>
  value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
const times = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: value < 1 ? 2 : 3 });
const range = ({ median, least, most }, unit, word = number) =>
  `${word(median)}${unit}${least === most ? '' : ` (${word(least)} to ${word(most)})`}`;
const amount = (spread, unit) => range(spread, unit && ` ${unit}`);
const ratio = (spread) => range(spread, '×', times);

function verdict({ subject, most, of, aim, measured, met }, { unit, results }) {
  const who = subject === results[0].name ? '' : `${subject}: `;
  return [
    `${who}${aim ? 'aim: ' : ''}≤ ${of ? `${most}× ${of}` : `${number(most)} ${unit}`.trim()}`,
    of ? ratio(measured) : amount(measured, unit),
    met ? 'met' : aim ? 'not reached' : 'MISSED',
  ];
}

/** Prints a figure: each subject, the first one's ratio to it, and the targets. */
export function print(figure) {
  console.log(`\n${figure.title}`);
  for (const result of figure.results) {
    const against = result.ratio && Number.isFinite(result.ratio.median) ? ratio(result.ratio) : '';
    console.log(`  ${result.name.padEnd(42)}${amount(result.value, figure.unit).padEnd(34)}${against}`.trimEnd());
  }
  for (const [target, measured, outcome] of figure.verdicts.map((one) => verdict(one, figure)))
    console.log(`  ${target.padEnd(42)}${measured.padEnd(34)}${outcome}`);
}
