/** Places where just-bash would give another answer than Bash and its tools, with no error. */
import { fromLatin1, result, toText } from './bytes.js';
import { complaint, lines, parseOptions } from './command.js';
import { extend, internals, wrap, type CommandNode } from './internals.js';
import { WORD } from './patterns.js';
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

// The output of `(cd dir; ls) > file` would go to `dir/file`, since it is written when the command has ended.
wrap('openRedirections', async (original, shell, list, ...rest) => {
  const opened = await original(shell, list, ...rest);
  for (const [at, path] of opened.targets)
    if (/^&?>[>|]?$/.test(list[at]!.operator)) opened.targets.set(at, shell.fs.resolvePath(shell.state.cwd, path));
  return opened;
});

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

extend('runCommand', ({ ctx: { state } }, original, name, args, quoted, stdin, ...rest) => {
  if (name === 'shopt' && args.includes('inherit_errexit')) state.options.inherit_errexit = args[0] === '-s';
  const tracing =
    name === 'set' && /^(?:\S+ )*?([-+])(?:[a-z]*E|[a-zA-Z]*o errtrace)/.exec(args.join(' ').split('--')[0]!);
  if (tracing) state.options.errtrace = tracing[1] === '-';
  const { groupStdin } = state;
  const isRedirected = rest[3];
  if (stdin || !isRedirected) return original(name, args, quoted, stdin, ...rest);
  // An empty file, as in `< /dev/null`, would give way to the input of the loop around the command.
  state.groupStdin = '';
  return original(name, args, quoted, stdin, ...rest).finally(() => (state.groupStdin = groupStdin));
});

// `cd $name` would go to the first of several words, and `cd ..` could not leave a directory that has been removed.
extend('runCommand', async ({ ctx: { state, fs } }, original, name, args, ...rest) => {
  if (name !== 'cd' || state.functions.has(name)) return original(name, args, ...rest);
  if (args.filter((arg) => !arg.startsWith('-')).length > 1) return result(1, '', 'bash: cd: too many arguments\n');
  const climbed = args.map((arg) => arg.replace(/^\.\.(\/\.\.)*(?=\/|$)/, (up) => fs.resolvePath(state.cwd, up)));
  return original(name, climbed, ...rest);
});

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
wrap('printfEscapes', (original, text, most) =>
  original(withBytes(text, '').replace(/(\\\\)|\\(["'?])/g, '$1$2'), most),
);
// `printf '%s' --help` prints that word.
wrap('asksForHelp', (_, args) => args[0] === '--help');
wrap('argumentEscapes', (original, text, most) => original(withBytes(text, '0?'), most));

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

// An empty path names nothing, so `[ -d "$unset" ]` is false.
wrap('testFile', async (original, shell, operator, path) => {
  if (operator === '-p') return path === '/dev/stdin' && !!current.stdin;
  if (!path || (operator === '-f' && path === '/dev/null')) return false;
  if ((operator === '-s' || path.endsWith('/')) && (await original(shell, '-d', path)))
    return operator === '-s' || original(shell, operator, path);
  return !path.endsWith('/') && original(shell, operator, path);
});

// Nor is it the number 0.
wrap('testInteger', (original, text) => original(text.trim() || 'empty'));

/** How each function was written, by its body. `declare -f` would print none. */
const sources = new WeakMap<object, string>();

extend('executeStatement', (_, original, statement) => {
  const command = statement.pipelines[0]?.commands[0];
  if (command?.type === 'FunctionDef') sources.set(command.body!, statement.sourceText!);
  return original(statement);
});

extend('runCommand', async ({ ctx: { state } }, original, name, args, ...rest) => {
  if (name === 'mapfile' || name === 'readarray') {
    // just-bash passes over an option that it does not know, or that is joined to its value.
    try {
      const { operands, has, all } = parseOptions(args, 't, d=, n#, O#, s#');
      const valued = ['d', 'n', 'O', 's'].flatMap((letter) => all(letter).flatMap((value) => [`-${letter}`, value]));
      args = [...(has('t') ? ['-t'] : []), ...valued, ...operands];
    } catch (error) {
      return result(2, '', complaint(name, error));
    }
  }
  const output = await original(name, args, ...rest);
  if ((name === '[' || name === 'test') && output.exitCode === 2 && !output.stderr)
    return result(2, '', `bash: ${name}: integer expression expected\n`);
  if (name !== 'declare' || args[0] !== '-f') return output;
  const shown = [...state.functions].filter(([name]) => args.length === 1 || args.includes(name));
  return result(output.exitCode, lines(shown.map(([, { body }]) => sources.get(body) ?? '')));
});

// `rg` is case-sensitive and numbers no lines unless it is asked to: see `adapted.ts`. It must also miss no word or path.
wrap('ripgrep', async (original, search) => {
  const { ctx, options, paths } = search;
  let errors = '';
  for (const path of options.files ? [...options.patterns, ...paths] : paths)
    await ctx.fs.stat(ctx.fs.resolvePath(ctx.cwd, path)).catch((error) => (errors += complaint('rg', error, path)));
  if (!options.files && !options.fixedStrings)
    options.patterns = options.patterns.map((pattern) =>
      pattern.replace(/\[(?:\\.|[^\]])*\]|\\./g, (token) =>
        token.replace(/\\./g, (escape) => (escape !== '\\w' ? escape : token === escape ? WORD : WORD.slice(1, -1))),
      ),
    );
  const output = await original(search);
  return errors ? { ...output, exitCode: 2, stderr: errors + output.stderr } : output;
});
