#!/usr/bin/env node
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { messageOf } from '../protocol/errors.js';
import { VERSION } from '../protocol/rpc.js';
import type { Diagnostic } from '../protocol/skills.js';
import { copyAssets } from './assets.js';
import { writeIndex } from './publish.js';
import { copyPyodide } from './pyodide.js';
import { formatDiagnostic, isError } from './survey.js';
import { validate } from './validate.js';

const USAGE = `Usage:
  deeptab validate DIR... [--json]  Check skills against the Agent Skills specification
  deeptab index DIR OUT             Publish the skills in DIR to OUT, with an index.json
  deeptab assets DIR                Copy the worker's files to DIR, for the assets option

Exit code: 0 if all is well, 1 if a skill has an error, 2 if the command could not run.`;

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function report(diagnostics: Diagnostic[], summary: string): void {
  const errors = diagnostics.filter(isError).length;
  const totals = `${summary}: ${counted(errors, 'error')}, ${counted(diagnostics.length - errors, 'warning')}.`;
  console.log([...diagnostics.map(formatDiagnostic), totals].join('\n'));
}

/** Gives the exit code. */
async function main(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      json: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
      version: { type: 'boolean', short: 'v' },
    },
  });
  const [command, ...paths] = positionals;
  const [folder, out] = paths;

  if (values.help || values.version || command === 'help') {
    console.log(values.version ? VERSION : USAGE);
    return 0;
  }
  if (command === 'validate' && folder) {
    const result = await validate(paths);
    if (values.json) console.log(JSON.stringify(result, null, 2));
    else report(result.diagnostics, `Checked ${counted(result.skills.length, 'skill')}`);
    return result.valid ? 0 : 1;
  }
  if (command === 'index' && folder && out && paths.length === 2 && !values.json) {
    const { count, diagnostics } = await writeIndex(folder, out);
    report(diagnostics, count ? `Published ${counted(count, 'skill')} in ${join(out, 'index.json')}` : 'Wrote nothing');
    return diagnostics.some(isError) ? 1 : 0;
  }
  if (command === 'assets' && folder && paths.length === 1 && !values.json) {
    copyAssets(join(fileURLToPath(import.meta.url), '../..'), folder);
    console.log(`Wrote ${join(folder, 'assets')}. Set the assets option to the URL of ${folder}.`);
    console.log(copyPyodide(folder));
    return 0;
  }
  throw new Error(`${args.length ? `"${args.join(' ')}" is not a command` : 'Give a command'}.\n\n${USAGE}`);
}

const args = process.argv.slice(2);
process.exitCode = await main(args).catch((thrown) => {
  if (args.includes('--json')) console.log(JSON.stringify({ valid: false, error: messageOf(thrown) }, null, 2));
  console.error(`deeptab: ${messageOf(thrown)}`);
  return 2;
});
