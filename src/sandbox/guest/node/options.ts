/** What a command line asks of `node`. */
export interface Options {
  /** A file, unless the program is `source` or comes from standard input. */
  script?: string;
  source?: string;
  print?: boolean;
  check?: boolean;
  version?: boolean;
  /** `args` are test files, or folders to search for them. */
  test?: boolean;
  /** `module` or `commonjs`, for a program that is not a file. */
  inputType?: string;
  /** Started as `tsx` or its like: any program may have types, and ESM may use `require`. */
  typescript: boolean;
  preload: string[];
  envFiles: string[];
  execArgv: string[];
  args: string[];
}

/** A command line that cannot be run. */
export class UsageError extends Error {
  readonly exitCode: number;
  constructor(message: string, exitCode = 9) {
    super(message);
    this.exitCode = exitCode;
  }
}

const RUNNERS = /^(node|tsx|ts-node|ts-node-esm)(@.*)?$/;
/** Options that tune Node or a TypeScript runner, and change nothing here. */
const IGNORED =
  /^(-T$|--(no-|experimental-|trace-|max-|stack-|harmony|enable-source-maps|disable-warning|expose-gc|use-|esm|transpile-only|preserve-symlinks|pending-deprecation|unhandled-rejections))/;
const WITH_VALUE = /^(-[erC]|--(eval|require|import|loader|input-type|env-file|conditions|tsconfig|project))$/;

function withoutNpx(argv: string[]): string[] {
  const start = argv.findIndex((arg, index) => index > 0 && !arg.startsWith('-'));
  const name = argv[start] ?? '';
  if (RUNNERS.test(name)) return argv.slice(start);
  const advice = 'Only `npx tsx FILE` works. Tell the user if the task needs it.';
  throw new UsageError(
    `npx: ${name || 'a package'} cannot run: npm packages cannot be installed in this sandbox. ${advice}`,
    127,
  );
}

/** Reads a command line, with the command's name first. Throws a `UsageError` for `npm` and for an unknown option. */
export function parseOptions(argv: string[]): Options {
  if (argv[0] === 'npm') {
    const advice = 'Run scripts with `node FILE`, and tell the user if the task needs a package.';
    throw new UsageError(`npm: not available: packages cannot be installed in this sandbox. ${advice}`, 127);
  }
  const [command, ...args] = argv[0] === 'npx' ? withoutNpx(argv) : argv;
  const options: Options = { typescript: command!.startsWith('ts'), preload: [], envFiles: [], execArgv: [], args };
  const given = [...args];
  while (args[0]?.startsWith('-') && args[0] !== '-') {
    const arg = args.shift()!;
    if (arg === '--') break;
    const [, flag = arg, attached] = /^(--[^=]+)=(.*)$/s.exec(arg) ?? [];
    const value = attached ?? (WITH_VALUE.test(flag) ? args.shift() : '');
    if (value === undefined) throw new UsageError(`node: ${flag} requires an argument`);
    if (/^(-e|--eval)$/.test(flag)) options.source = value;
    else if (/^(-p|-pe|--print)$/.test(flag)) {
      options.print = true;
      if (!/^(-e|--eval)$/.test(args[0] ?? '')) options.source ??= attached ?? args.shift();
    } else if (/^(-v|--version)$/.test(flag)) options.version = true;
    else if (/^(-c|--check)$/.test(flag)) options.check = true;
    else if (flag === '--test') options.test = true;
    else if (flag === '--input-type') options.inputType = value;
    else if (flag === '--env-file') options.envFiles.push(value);
    else if (/^(-r|--require|--import|--loader)$/.test(flag)) {
      if (/^(tsx|ts-node)\b/.test(value)) options.typescript = true;
      else options.preload.push(value);
    } else if (!IGNORED.test(flag) && !WITH_VALUE.test(flag))
      throw new UsageError(`node: bad option: ${flag} (this sandbox does not support it)`);
  }
  options.execArgv = given.slice(0, given.length - args.length);
  if (options.source === undefined && !options.test && args[0] !== '-') options.script = args.shift();
  return options;
}
