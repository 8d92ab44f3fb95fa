import type { Command } from 'just-bash/browser';
import type { Bytes } from '../../../protocol/files.js';
import type { ShellRequests } from '../../shell-requests.js';
import { result, toText } from './bytes.js';
import { command } from './command.js';

let loaded: typeof import('../jq.js') | undefined;

/** The arguments that name files. A filter or a value that happens to be a file's name must not cause a read. */
function filesIn(args: string[]): string[] {
  const rest = [...args];
  const files: string[] = [];
  let hasFilter = args.some((arg) => /^(-[a-zA-Z]*f[a-zA-Z]*|--from-file)$/.test(arg));
  let takesValues = false;
  for (let arg; (arg = rest.shift()) !== undefined;) {
    if (/^--(slurp|raw)file$/.test(arg)) files.push(...rest.splice(0, 2).slice(1));
    else if (/^(--arg|--argjson|--indent|-L)$/.test(arg)) rest.splice(0, arg.startsWith('--arg') ? 2 : 1);
    else if (/^-([-a-zA-Z]|$)/.test(arg)) takesValues ||= /^--(json)?args$/.test(arg);
    else if (!hasFilter) hasFilter = true;
    else if (!takesValues) files.push(arg);
  }
  return files;
}

/** The command `jq`. just-bash's own ignores or mistakes common filters, such as `del(.[] | select(...))`. */
export const jq = (worker: ShellRequests): Command =>
  command(
    'jq',
    async (args, { at, cwd, exportedEnv, read }) => {
      loaded ??= await import(/* @vite-ignore */ URL.createObjectURL(await worker.jq()));
      const files = new Map<string, Bytes>();
      for (const name of filesIn(args)) files.set(at(name), await read(name));
      const invocation = { argv: ['jq', ...args], cwd, env: { ...exportedEnv }, stdin: await read('-') };
      const { code, stdout, stderr } = await loaded!.runJq(invocation, files);
      return result(code, stdout, toText(stderr));
    },
    2,
  );
