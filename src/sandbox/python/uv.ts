import { parse } from 'smol-toml';
import { decode, encode } from '../../fs/bytes.js';
import { normalize } from '../../fs/path.js';
import type { Invocation } from '../../protocol/sandbox.js';
import type { Job } from '../runtime.js';
import { newOrder, readText, searchOf, takeOption, want } from './pip-arguments.js';
import { pip, type Installer } from './pip.js';
import { PYTHON_VERSION } from './release.js';
import { allows } from './requirements.js';
import { resolve } from './resolve.js';
import type { Package } from './wheels.js';

/** The part of a script's inline metadata, or of a project's table, that matters here. */
interface Needs {
  dependencies?: string[];
  'requires-python'?: string;
}

/** Runs Python with packages that last for that run alone. */
export type RunPython = (invocation: Invocation, job: Job, extra?: Package[]) => Promise<number>;

/** Calls the `module:function` that is its first argument, with the rest as the program's name and arguments. */
const LAUNCHER = 'import pkgutil, sys; _, main, *sys.argv[:] = sys.argv; sys.exit(pkgutil.resolve_name(main)())';

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** A script's inline metadata, as PEP 723 has it. */
function inlineNeeds(script: string): Needs | undefined {
  const block = /^# \/\/\/ script[ \t]*\n((?:#(?: .*)?\n)*)# \/\/\/[ \t]*$/m.exec(script.replaceAll('\r\n', '\n'))?.[1];
  return block === undefined ? undefined : parse(block.replaceAll(/^# ?/gm, ''));
}

async function projectNeeds(folder: string, job: Job): Promise<Needs | undefined> {
  const text = await readText(normalize('pyproject.toml', folder), job);
  if (text !== undefined) return parse(text).project as Needs | undefined;
  return folder === '/' ? undefined : projectNeeds(normalize('..', folder), job);
}

/** There is one environment for the thread. This lets the commands that expect a folder for it go on. */
export async function makeVenv({ argv, cwd }: Invocation, job: Job): Promise<number> {
  const named = argv.findLast(
    (word, at) => at > 0 && !word.startsWith('-') && !/^(-p|--python|--prompt)$/.test(argv[at - 1]!),
  );
  const folder = normalize(named ?? '.venv', cwd);
  const launcher = (command: string) => `#!/bin/sh\n${command} "$@"\n`;
  const files = {
    activate: `export VIRTUAL_ENV=${quote(folder)}\ndeactivate() { unset VIRTUAL_ENV; }\n`,
    python: launcher('python3'),
    python3: launcher('python3'),
    pip: launcher('pip'),
    pip3: launcher('pip'),
  };
  await job.files.write(
    Object.entries(files).map(([name, text]) => ({ path: `${folder}/bin/${name}`, data: encode(text) })),
  );
  return 0;
}

/** The `uv` command: `uv run`, `uv pip`, `uv venv`, and `uvx` or `uv tool run`. */
export async function uv(invocation: Invocation, job: Job, installer: Installer, python: RunPython): Promise<number> {
  const { argv, cwd, stdin } = invocation;
  const order = newOrder(invocation);
  const words = argv[0] === 'uvx' ? ['tool', 'run', ...argv.slice(1)] : argv.slice(1);
  async function takeOptions() {
    while (/^-./.test(words[0] ?? '')) await takeOption(order, words, cwd, job);
  }

  await takeOptions();
  const command = words[0];
  if (command === 'pip') return pip({ ...invocation, argv: words }, job, installer);
  if (command === 'venv') return makeVenv({ ...invocation, argv: words }, job);
  if (!command && (order.flags.has('--version') || order.flags.has('-V'))) {
    job.stdout(encode('uv for deeptab\n'));
    return 0;
  }
  const isTool = command === 'tool' && !!words.shift();
  if (words.shift() !== 'run') throw new Error('Only `uv run`, `uv pip`, `uv venv` and `uvx` work in the browser.');
  await takeOptions();
  if (isTool && words[0]) {
    want(order, order.from ?? words[0].replace(/@latest$/, '').replace('@', '=='), cwd);
    words[0] = words[0].replace(/[[@=<>~!].*/, '');
    order.flags.add('--no-project');
  }
  const [target] = words;
  if (target === undefined) throw new Error('Give a script or a command to run.');

  const has = (...flags: string[]) => flags.some((flag) => order.flags.has(flag));
  const isModule = has('-m', '--module');
  const isScript = !isModule && (has('-s', '--script') || target === '-' || /\.pyw?$/i.test(target));
  const script = isScript && (target === '-' ? decode(stdin) : await readText(normalize(target, cwd), job));
  const needs = (script && inlineNeeds(script)) || (has('--no-project') ? undefined : await projectNeeds(cwd, job));
  const { dependencies = [], 'requires-python': range = '' } = needs ?? {};
  if (!Array.isArray(dependencies)) throw new Error('`dependencies` must be a list.');
  if (!allows(range, PYTHON_VERSION)) {
    job.stderr(encode(`warning: This asks for Python ${range}, and runs on ${PYTHON_VERSION}, the only one here.\n`));
  }
  for (const text of dependencies) want(order, text, cwd);
  const installed = await installer.environments.installed(job);
  const extra = await resolve(order.requirements, { ...searchOf(order), installed }, installer.library, job);

  const run = (...rest: string[]) => python({ ...invocation, argv: ['python3', ...rest] }, job, extra);
  if (isScript) return run(...words);
  if (/^python[\d.]*$/.test(target)) return run(...words.slice(1));
  const owner = [...extra, ...installed].find(({ commands = {} }) => Object.hasOwn(commands, target));
  if (owner && !isModule) return run('-c', LAUNCHER, owner.commands![target]!, ...words);
  if (isModule) return run('-m', ...words);
  if (isTool) {
    const offered = extra.flatMap(({ commands = {} }) => Object.keys(commands)).join(', ') || 'none';
    throw new Error(`The package has no command ${target}. Its commands, with those of what it needs: ${offered}.`);
  }
  const { code, stdout, stderr } = await job.shell(words.map(quote).join(' '), invocation);
  job.stdout(stdout);
  job.stderr(stderr);
  return code;
}
