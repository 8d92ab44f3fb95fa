/** Places where just-bash would give another answer than Bash and its tools, with no error. */
import { fromLatin1, result, toText } from './bytes.js';
import { complaint } from './command.js';
import { extend, internals, wrap, type CommandNode } from './internals.js';
import { current } from './streams.js';

// The worker limits output. just-bash's own count goes wrong on text that is not ASCII, and then ends the script.
internals.Scope.prototype.appendOutput = () => 0;

// The locale is C.UTF-8, so `sort` and `ls` order by code. Nothing but the shell runs in this worker.
String.prototype.localeCompare = function (this: string, other: string) {
  return Number(this > other) - Number(this < other);
};

// A redirection that the files refuse fails its command, and not the whole script.
extend('executeCommand', (_, original, ...args) =>
  original(...args).catch((error) => {
    if (!/^E[A-Z]+$/.test(error?.code)) throw error;
    return result(1, '', complaint('bash', error));
  }),
);

// `exec > >(tee log)` needs a process that outlasts its command. The rest of the script becomes that command.
extend('executeScript', (_, original, script) => {
  const statements = script.statements as { pipelines: { commands: CommandNode[] }[] }[];
  const commands = statements.map(({ pipelines }) => pipelines[0]?.commands[0]);
  const at = commands.findIndex(
    (command) =>
      command?.name?.parts?.[0]?.value === 'exec' &&
      !command.args?.length &&
      command.redirections?.some(
        ({ operator, target }) => operator.includes('>') && target.parts?.[0]?.type === 'ProcessSubstitution',
      ),
  );
  if (at < 0) return original(script);
  const rest = { type: 'Subshell', body: statements.slice(at + 1), redirections: commands[at]!.redirections };
  return original({
    statements: [...statements.slice(0, at), { ...statements[at], pipelines: [{ commands: [rest] }] }],
  });
});

// A command's name is split into words as its arguments are, as in `"$@"` and `$COMMAND`. With none, the first is taken.
extend('executeSimpleCommandInner', (_, original, command, ...rest) => {
  const { name, args = [] } = command;
  if (!name?.parts?.some(({ type }) => /Expansion|Substitution|DoubleQuoted|Glob/.test(type)))
    return original(command, ...rest);
  return original({ ...command, name: { ...name, parts: [] }, args: [name, ...args] }, ...rest);
});

// `for name; do` would split the arguments at their spaces.
extend('executeCommand', (_, original, command, ...rest) => {
  if (command.type !== 'For' || command.words) return original(command, ...rest);
  const [statement] = internals.parse(': "$@"').statements as { pipelines: { commands: CommandNode[] }[] }[];
  return original({ ...command, words: statement!.pipelines[0]!.commands[0]!.args }, ...rest);
});

// A substitution keeps its options and functions to itself, and `set -e` does not reach into it unless that is asked for.
extend('executeScript', ({ ctx: { state } }, original, script) => {
  if (current.runsScript) return original(script);
  const { options, functions } = state;
  state.options = { ...options, errexit: options.errexit! && !state.inCondition && !!options.inherit_errexit };
  state.functions = new Map(functions);
  return original(script).finally(() => Object.assign(state, { options, functions }));
});

extend('runCommand', ({ ctx: { state } }, original, name, args, quoted, stdin, ...rest) => {
  if (name === 'shopt' && args.includes('inherit_errexit')) state.options.inherit_errexit = args[0] === '-s';
  const { groupStdin } = state;
  const isRedirected = rest[3];
  if (stdin || !isRedirected) return original(name, args, quoted, stdin, ...rest);
  // An empty file, as in `< /dev/null`, would give way to the input of the loop around the command.
  state.groupStdin = '';
  return original(name, args, quoted, stdin, ...rest).finally(() => (state.groupStdin = groupStdin));
});

// Under `set -u`, `${!array[@]}` would complain of a variable with no name.
wrap('variable', (original, shell, name, mustBeSet, ...rest) =>
  original(shell, name, name ? mustBeSet : false, ...rest),
);

// These two are given bytes, and would store each as a character. Only a descriptor gives them text.
for (const name of ['read', 'mapfile'] as const) {
  wrap(name, (original, shell, args, stdin, descriptor = -1) => {
    if (descriptor > 0 || args.some((arg) => /^-r?u/.test(arg))) return original(shell, args, stdin, descriptor);
    const { env } = shell.state;
    const { setElement } = internals;
    const decode = (value: string) => (/[\x80-\xff]/.test(value) ? toText(fromLatin1(value)) : value);
    env.set = (key, value) => Map.prototype.set.call(env, key, decode(value));
    internals.setElement = (shell, array, index, value) => setElement(shell, array, index, decode(value));
    try {
      return original(shell, args, stdin, descriptor);
    } finally {
      Reflect.deleteProperty(env, 'set');
      internals.setElement = setElement;
    }
  });
}

/** Turns each run of escapes for bytes above 127 into the text that stands for those bytes. */
function withBytes(text: string, octalPrefix: string): string {
  const runs = new RegExp(String.raw`\\\\|((?:\\x[89a-fA-F][\da-fA-F]|\\${octalPrefix}[23][0-7]{2})+)`, 'g');
  const byteOf = (escape: string) => (escape[0] === 'x' ? parseInt(escape.slice(1), 16) : parseInt(escape, 8));
  return text.replace(runs, (whole, run?: string) =>
    run ? toText(Uint8Array.from(run.split('\\').slice(1), byteOf)) : whole,
  );
}

wrap('echoEscapes', (original, text) => original(withBytes(text, '0')));
wrap('printfEscapes', (original, text, most) => original(withBytes(text, ''), most));
wrap('argumentEscapes', (original, text, most) => original(withBytes(text, '0?'), most));

const { expand } = internals.Glob.prototype;

// A pattern that ends in a slash matches only directories.
internals.Glob.prototype.expand = async function (this: typeof internals.Glob.prototype, pattern) {
  if (!/[^/]\/$/.test(pattern)) return expand.call(this, pattern);
  const paths = await expand.call(this, pattern.slice(0, -1));
  const found = await Promise.all(
    paths.map((path) => this.fs.stat(this.fs.resolvePath(this.cwd, path)).catch(() => {})),
  );
  return paths.filter((_, at) => found[at]?.isDirectory).map((path) => `${path}/`);
};

wrap('describeCommands', async (original, shell, names, isBrief, isVerbose) => {
  const output = await original(shell, names, isBrief, isVerbose);
  const script = output.exitCode && names.length === 1 && (await internals.findInPath(shell, names[0]!));
  return script ? result(0, isVerbose ? `${names[0]} is ${script}\n` : `${script}\n`) : output;
});

// RE2 has no backreferences and no lookaround. A slow pattern can be killed here, so those use the browser's engine.
wrap('compileRegex', (original, pattern, flags) => {
  if (!/\\[1-9]|\(\?<?[=!]/.test(pattern.replaceAll('\\\\', ''))) return original(pattern, flags);
  const expression = new RegExp(pattern, `g${flags.replace(/[^ims]/g, '')}`);
  const empty = new RegExp(`${pattern}|`).exec('')!;
  const names = [...pattern.matchAll(/\\.|\[(?:\\.|[^\]])*\]|(\((?!\?)|\(\?<(\w+)>)/gs)].filter(([, group]) => group);
  function matcher(charSequence: string) {
    const matcherInput = { charSequence };
    let match: RegExpExecArray | null = null;
    const end = () => (match ? match.index + match[0].length : 0);
    return {
      matcherInput,
      end,
      reset: () => (match = null),
      start: () => match!.index,
      group: (index: number) => match![index] ?? null,
      find(from = end()) {
        expression.lastIndex = from;
        return !!(match = expression.exec(matcherInput.charSequence));
      },
    };
  }
  return {
    matcher,
    groupCount: () => empty.length - 1,
    namedGroups: () => Object.fromEntries(names.flatMap(([, , name], at) => (name ? [[name, at + 1]] : []))),
  };
});

// `ls -h` rounds up.
wrap('humanSize', (original, bytes) => {
  const unit = 1024 ** Math.floor(Math.log2(bytes || 1) / 10);
  const step = bytes < 10 * unit ? unit / 10 : unit;
  return original(bytes < 1024 ? bytes : Math.ceil(bytes / step - 1e-9) * step);
});

const UNITS = {
  sec: 'Seconds',
  min: 'Minutes',
  hou: 'Hours',
  day: 'Date',
  wee: 'Date',
  mon: 'Month',
  yea: 'FullYear',
} as const;
const RELATIVE = /\s*(?:^|\s)([+-]? ?\d+|next|last) *(sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s?( ago)?$/i;

// `date -d '7 days ago'`, and `'2024-01-02 +3 days'`.
wrap('parseDate', (original, text, zone) => {
  const [whole, count = '', unit = '', ago] = RELATIVE.exec(text) ?? [];
  // With no zone the date is printed in UTC, so it must not be read in the browser's.
  if (!whole) return original(text, zone ?? 'UTC');
  const date = internals.parseDate(text.slice(0, -whole.length) || 'now', zone);
  const field = UNITS[unit.slice(0, 3).toLowerCase() as keyof typeof UNITS];
  const steps =
    ({ next: 1, last: -1 }[count.toLowerCase()] ?? Number(count.replace(' ', ''))) * (/week/i.test(unit) ? 7 : 1);
  date?.[`setUTC${field}`](date[`getUTC${field}`]() + (ago ? -steps : steps));
  return date;
});
