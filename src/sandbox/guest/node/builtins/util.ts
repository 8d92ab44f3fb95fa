import { parseArgs } from '@pkgjs/parseargs';
import { format, formatWithOptions, inspect, stripVTControlCharacters } from 'node-inspect-extracted';
import util from 'util';

/** Reads the text of a `.env` file. */
export function parseEnv(text: string): Record<string, string> {
  const entries = text.matchAll(/^\s*(?:export\s+)?([\w.-]+)[ \t]*=[ \t]*(?:(["'`])(.*?)\2|([^#\r\n]*))/gms);
  return Object.fromEntries(
    Array.from(entries, ([, name, quote, quoted, bare]) => [
      name!,
      quote === '"' ? quoted!.replaceAll('\\n', '\n') : (quoted ?? bare!.trim()),
    ]),
  );
}

// The package's own `promisify` predates the registered symbol, which other modules use.
const custom = Symbol.for('nodejs.util.promisify.custom');
const { promisify } = util;

/** The `util` package with Node's present formatting. It is changed in place, so that `assert` formats alike. */
export default Object.assign(util, {
  format,
  formatWithOptions,
  inspect,
  stripVTControlCharacters,
  parseArgs: parseArgs as unknown,
  parseEnv,
  promisify: Object.assign((fn: (() => void) & { [custom]?: unknown }) => fn?.[custom] ?? promisify(fn), { custom }),
  // Output is never a terminal.
  styleText: (_style: unknown, text: string) => text,
  TextEncoder,
  TextDecoder,
});
