// `python3` beside a stock boot of Pyodide.

const STOCK = 'stock Pyodide';
const PAUSED = 'deeptab after a pause';
const BUSY = 'deeptab back to back';

/** Runs in the page. Gives the times of each round, by subject. The first start of either kind is not counted. */
async function starts({ time, check, sleep }, { rounds }) {
  const pyodideURL = new URL('/pyodide/', location.href).href;

  async function stock() {
    const source = `import { loadPyodide } from '${pyodideURL}pyodide.mjs'; postMessage((await loadPyodide()).runPython('6 * 7'));`;
    const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
    const [ms, { data, target }] = await time(
      () =>
        new Promise((onmessage, onerror) => Object.assign(new Worker(url, { type: 'module' }), { onmessage, onerror })),
    );
    target.terminate();
    check(data, 42, 'answer');
    return ms;
  }

  const { scripted } = await import('/helpers/scripted.js');
  const { call } = await scripted({ interruptOn: { execute: false }, sandbox: { pyodideURL } });

  /** The time of a whole run whose one command starts Python so many times, for each start. */
  async function python(count) {
    const [ms, output] = await call('execute', { command: 'python3 -c "print(6 * 7)";'.repeat(count) });
    check(output.trim(), '42\n'.repeat(count).trim(), 'output');
    return ms / count;
  }

  await python(1);
  await stock();
  const times = { stock: [], paused: [], busy: [] };
  for (let round = 0; round < rounds; round++) {
    await sleep(4000);
    times.paused.push(await python(1));
    times.busy.push(await python(5));
    await sleep(2000); // deeptab readies its next interpreter, which would slow the stock boot.
    times.stock.push(await stock());
  }
  return times;
}

/** The rows of this file. */
export const pythonRows = {
  python: {
    figures: {
      ms: {
        title: '`python3` start, after the first',
        unit: 'ms',
        targets: [
          { most: 0.1, of: STOCK },
          { subject: BUSY, most: 0.4, of: STOCK },
        ],
      },
    },
    // The rounds share one page, as a visitor's commands do, so they are all taken at once.
    async subjects(lab, rounds) {
      const times = await (await lab.site({ contender: 'package' })).run(starts, { rounds });
      const from = (list) => async () => ({ ms: list.shift() });
      return { [PAUSED]: from(times.paused), [BUSY]: from(times.busy), [STOCK]: from(times.stock) };
    },
  },
};
