import { getCommandNames, type BashOptions } from 'just-bash/browser';
import { abortable } from '../../../protocol/async.js';
import { RUNTIMES } from '../../runtimes.js';
import type { ShellRequests } from '../../shell-requests.js';
import type { Program, System } from '../program.js';
import { ADAPTED } from './adapted.js';
import { ARCHIVERS } from './archives.js';
import './arithmetic.js';
import { AWKS } from './awk/index.js';
import { bc } from './bc.js';
import { fromLatin1, fromText } from './bytes.js';
import { command } from './command.js';
import { cut } from './cut.js';
import { date } from './date.js';
import { diff } from './diff.js';
import { du } from './du.js';
import { openFiles } from './files.js';
import { find } from './find.js';
import { GREPS } from './grep.js';
import { jq } from './jq.js';
import { LAUNCHERS } from './launchers.js';
import { LISTERS } from './listing.js';
import './mends.js';
import './subshells.js';
import { seq } from './numbers.js';
import { PLACERS } from './placing.js';
import { runProcess, type Setup } from './process.js';
import { runtimeCommand } from './runtimes.js';
import { shells } from './scripts.js';
import { sed } from './sed.js';
import { sort } from './sort.js';
import { current } from './streams.js';
import { TABLES } from './tables.js';
import { tr } from './tr.js';
import { trap } from './traps.js';
import { UTILITIES } from './utilities.js';
import './words.js';

/** What just-bash's `curl` calls. */
function fetchFor(system: System): BashOptions['fetch'] {
  return async (url, { method, headers, body, timeoutMs, signal } = {}) => {
    const data = typeof body === 'string' ? fromText(body) : body;
    const ends = [signal, timeoutMs && AbortSignal.timeout(timeoutMs)].filter((end) => !!end) as AbortSignal[];
    const sent = system.fetch({ url, method, headers: [...new Headers(headers)], body: data });
    const response = await abortable(sent, AbortSignal.any(ends)).catch((error) => {
      // curl takes its exit code, 28, from this word.
      throw error.name === 'TimeoutError' ? new Error('The request timed out, and was aborted.') : error;
    });
    return { ...response, headers: Object.fromEntries(response.headers) };
  };
}

/** Runs `argv[1]` as a command line. */
export const program: Program = {
  async run({ argv, ...rest }, system) {
    const worker = new Proxy({} as ShellRequests, {
      get: (_, name: string) => (input: unknown) => system.request(name, input),
    });
    const customCommands = [
      ...Object.values(RUNTIMES).flatMap(({ commands }) =>
        commands.map((name) => runtimeCommand(name, worker, system)),
      ),
      ...shells(() => setup),
      ...ARCHIVERS,
      ...UTILITIES,
      ...ADAPTED,
      ...GREPS,
      ...LAUNCHERS,
      ...AWKS,
      ...LISTERS,
      ...PLACERS,
      ...TABLES,
      bc,
      cut,
      date,
      du,
      find,
      seq,
      jq(worker),
      sed,
      sort,
      tr,
      diff,
      command('trap', trap),
    ];
    const fs = openFiles(worker, {
      commands: [...new Set([...getCommandNames(), 'curl', ...customCommands.map(({ name }) => name)])].sort(),
      stdin: () => fromLatin1(current.stdin ?? ''),
      write: (stream, data) => current.written?.[stream].push(data),
    });
    const setup: Setup = { fs, customCommands, fetch: fetchFor(system) };
    const { code, end } = await runProcess(setup, { ...rest, source: argv[1]!, argv: ['bash'] }, system);
    if (end) await worker.end(end);
    return code;
  },
};
