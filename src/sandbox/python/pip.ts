import { encode } from '../../fs/bytes.js';
import type { Invocation } from '../../protocol/sandbox.js';
import type { Job } from '../runtime.js';
import { merged, type Environments } from './environment.js';
import type { Library } from './library.js';
import { newOrder, searchOf, takeOption, want } from './pip-arguments.js';
import { PYTHON_VERSION } from './release.js';
import { needsOf, resolve } from './resolve.js';

/** What `pip` and `uv` work on: where packages come from, and where installs are noted. */
export interface Installer {
  library: Library;
  environments: Environments;
}

const USAGE = 'Usage: pip install | uninstall | list | freeze | show';

/** The `pip` command. It runs no Python: a package is installed by noting it for the thread, and loads on import. */
export async function pip(invocation: Invocation, job: Job, { library, environments }: Installer): Promise<number> {
  const { argv, cwd } = invocation;
  const order = newOrder(invocation);
  const words = argv.slice(1);
  let command: string | undefined;
  while (words[0] !== undefined) {
    if (words[0].startsWith('-')) await takeOption(order, words, cwd, job);
    else if (command) want(order, words.shift()!, cwd);
    else command = words.shift();
  }
  const { flags } = order;
  const print = (line: string) => job.stdout(encode(`${line}\n`));
  const tell = (line: string) => order.quiet || print(line);
  const warn = (line: string) => job.stderr(encode(`WARNING: ${line}\n`));
  const installed = await environments.installed(job);
  const names = order.requirements.map(({ name }) => name);
  /** The site's wheels need no installing. */
  const present = [
    ...installed,
    ...library.site().filter((wheel) => !wheel.foreign && !installed.some(({ name }) => name === wheel.name)),
  ];
  present.sort((a, b) => a.name.localeCompare(b.name));

  if (flags.has('--version') || flags.has('-V')) print(`pip for deeptab (python ${PYTHON_VERSION})`);
  else if (!command || command === 'help' || flags.has('--help') || flags.has('-h')) print(USAGE);
  else if (command === 'install') {
    if (argv.at(-1) === 'install') throw new Error('You must give at least one requirement to install.');
    const wanted = order.requirements.filter(({ name }) => name !== 'pip');
    const chosen = await resolve(wanted, { ...searchOf(order), installed }, library, job);
    const added = chosen.filter(({ sha256 }) => !installed.some((old) => old.sha256 === sha256));
    const dry = flags.has('--dry-run');
    if (!dry) await environments.update(job, (packages) => merged(packages, chosen));
    for (const one of chosen)
      if (!added.includes(one)) tell(`Requirement already satisfied: ${one.name} (${one.version})`);
    const list = added.map(({ name, version }) => `${name}-${version}`).toSorted();
    if (list[0]) tell(`${dry ? 'Would install' : 'Successfully installed'} ${list.join(' ')}`);
    const commands = added.flatMap(({ commands = {} }) => Object.keys(commands));
    if (commands[0] && !dry) tell(`These commands start with \`uv run\` here: ${commands.join(' ')}`);
  } else if (command === 'uninstall') {
    await environments.update(job, (packages) => packages.filter(({ name }) => !names.includes(name)));
    for (const name of names) {
      const gone = installed.find((one) => one.name === name);
      if (gone) tell(`Successfully uninstalled ${name}-${gone.version}`);
      else warn(`Skipping ${name} as it is not installed.`);
    }
  } else if (command === 'freeze' || (command === 'list' && flags.has('--format=freeze'))) {
    for (const { name, version } of present) print(`${name}==${version}`);
  } else if (command === 'list' && flags.has('--format=json')) {
    print(JSON.stringify(present.map(({ name, version }) => ({ name, version }))));
  } else if (command === 'list') {
    const width = Math.max(7, ...present.map(({ name }) => name.length));
    print(`${'Package'.padEnd(width)} Version\n${'-'.repeat(width)} -------`);
    for (const { name, version } of present) print(`${name.padEnd(width)} ${version}`);
  } else if (command === 'show') {
    const shown = present.filter(({ name }) => names.includes(name));
    const missing = names.filter((name) => !shown.some((one) => one.name === name));
    if (missing[0]) warn(`Package(s) not found: ${missing.join(', ')}`);
    for (const one of shown) {
      const needs = needsOf(await library.obtain(one, job)).map(({ name }) => name);
      print(`Name: ${one.name}\nVersion: ${one.version}\nRequires: ${needs.join(', ')}`);
    }
    return shown[0] ? 0 : 1;
  } else throw new Error(`${command} is not supported in the browser. ${USAGE}`);
  return 0;
}
