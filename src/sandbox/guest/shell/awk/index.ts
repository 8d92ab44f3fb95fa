/** POSIX awk, with GNU's `gensub` and `match` into an array. just-bash's gives wrong answers to everyday programs. */
import { result, toScript } from '../bytes.js';
import { command, complaint, type Context } from '../command.js';
import { compile } from './compile.js';
import { Machine } from './machine.js';

/** The compiled program does not check a variable's kind, which would slow every use of an array. */
const explained = (error: unknown) =>
  error instanceof TypeError ? 'a variable is used both as an array and as a single value' : error;

async function run(args: string[], context: Context) {
  const rest = [...args];
  const [sources, assignments]: [string[], string[]] = [[], []];
  while (/^-./.test(rest[0] ?? '')) {
    const option = rest.shift()!;
    if (option === '--') break;
    if (!/^-[Fvf]/.test(option)) throw new Error(`the option ${option} is not supported here`);
    const value = option.slice(2) || (rest.shift() ?? '');
    if (option[1] === 'f') sources.push(toScript(await context.read(value)));
    else assignments.push(option[1] === 'F' ? `FS=${value}` : value);
  }
  if (!sources.length && !rest.length) throw new Error('give a program');
  const program = compile(sources.length ? sources.join('\n') : rest.shift()!);
  const machine = new Machine(context);
  machine.start(rest, { ...context.exportedEnv });
  for (const text of assignments) if (!machine.assign(text)) throw new Error(`${text} is not of the form name=value`);
  try {
    await program(machine).finally(() => machine.closeAll());
    return result(machine.code & 255, machine.stdout, machine.stderr);
  } catch (error) {
    return result(2, machine.stdout, machine.stderr + complaint('awk', explained(error)));
  }
}

/** One awk under each of its usual names. It exits with 2 on an error. */
export const AWKS = ['awk', 'gawk', 'mawk'].map((name) => command(name, run, 2));
