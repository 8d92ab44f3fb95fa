import { Expressions, truth } from './expressions.js';
import type { Machine } from './machine.js';
import { Tokens } from './tokens.js';

const SCRATCH = 'let was, line;';
const ENDS = [';', '\n', '}', ''];

/** Turns an awk program into a function that runs it. Throws if it has a syntax error. */
export function compile(source: string): (machine: Machine) => Promise<void> {
  const tokens = new Tokens(source);
  const expressions = new Expressions(tokens);
  const parts = { BEGIN: [] as string[], END: [] as string[], rules: [] as string[], declarations: [] as string[] };
  const defined = new Set<string>();
  let isRule = false;

  function condition(): string {
    tokens.expect('(');
    const test = truth(expressions.any());
    tokens.expect(')');
    return test;
  }

  function block(): string {
    const statements = [];
    for (tokens.expect('{'); tokens.skip(';', '\n'), !tokens.accept('}');) statements.push(statement());
    return `{${statements.join('\n')}}`;
  }

  function loop(): string {
    tokens.expect('(');
    const [, key, table] = tokens.acceptText(/(\w+)\s+in\s+(\w+)\s*\)/y) ?? [];
    if (key) {
      const assign = expressions.variable(key).update!('() => m.fromInput(key)');
      return `for (const key of m.keys(${expressions.variable(table).table})) {${assign}; ${statement()}}`;
    }
    const clauses = [';', ';', ')'].map((end, at) => {
      const code = tokens.current === end ? undefined : expressions.any();
      tokens.expect(end);
      tokens.skip('\n');
      return code && (at === 1 ? truth(code) : code.value);
    });
    return `for (${clauses.join(';')}) ${statement()}`;
  }

  function print(name: string): string {
    const values = [...ENDS, '>', '>>', '|'].includes(tokens.current) ? [] : expressions.list(true);
    const route = tokens.accept('>', '>>', '|');
    const target = route ? `, '${route}', m.text(${expressions.concatenation().value})` : '';
    return `m.write(m.${name}(${values.map(({ value }) => value).join()})${target})`;
  }

  function simple(): string {
    const word = tokens.accept(
      'print',
      'printf',
      'delete',
      'next',
      'nextfile',
      'exit',
      'return',
      'break',
      'continue',
      'do',
    );
    if (!word) return expressions.any().value;
    if (word === 'print' || word === 'printf') return print(word === 'print' ? 'line' : 'sprintf');
    if (word === 'break' || word === 'continue') return word;
    if (word === 'next' || word === 'nextfile')
      return (word === 'next' ? '' : 'm.skipFile(); ') + (isRule ? 'continue records' : 'throw "next"');
    if (word === 'delete') {
      const { table } = expressions.variable();
      return tokens.accept('[') ? `${table}.delete(${expressions.subscript()})` : `${table}.clear()`;
    }
    if (word === 'do') {
      const body = statement();
      tokens.skip(';', '\n');
      tokens.expect('while');
      return `do ${body} while (${condition()})`;
    }
    const value = ENDS.includes(tokens.current) ? '' : expressions.any().value;
    return word === 'return' ? `return ${value}` : `${value && `m.code = m.number(${value});`} throw "exit"`;
  }

  function statement(): string {
    tokens.skip('\n');
    if (tokens.current === '{') return block();
    if (tokens.accept(';')) return '{}';
    if (tokens.accept('for')) return loop();
    if (tokens.accept('while')) return `while (${condition()}) ${statement()}`;
    if (tokens.accept('if')) {
      const first = `if (${condition()}) {${statement()}}`;
      tokens.skip(';', '\n');
      return tokens.accept('else') ? `${first} else ${statement()}` : first;
    }
    const code = simple();
    if (tokens.current !== '}' && !tokens.accept(';', '\n')) throw tokens.error();
    return `{${code};}`;
  }

  function declare(): void {
    const [, name, list] = tokens.acceptText(/([A-Za-z_]\w*)\s*\(([\w\s,]*)\)\s*/y) ?? [];
    if (!name) throw tokens.error();
    defined.add(name);
    const names = (expressions.locals = list!.match(/\w+/g) ?? []);
    parts.declarations.push(
      `async function f_${name}(${names.map((name) => `_${name}`).join()}) {${SCRATCH}${block()}}`,
    );
    expressions.locals = [];
  }

  function rule(): void {
    const [from, to] = tokens.current === '{' ? [] : expressions.list().map(truth);
    isRule = true;
    const action = tokens.current === '{' ? block() : 'm.write(m.line());';
    isRule = false;
    if (!to) return void parts.rules.push(`if (${from ?? true}) ${action}`);
    const inside = `range${parts.rules.length}`;
    parts.declarations.push(`let ${inside};`);
    parts.rules.push(`if (${inside} || ${from}) {${inside} = !${to}; ${action}}`);
  }

  while ((tokens.skip(';', '\n'), tokens.current)) {
    const word = tokens.accept('BEGIN', 'END', 'function', 'func');
    if (word === 'BEGIN' || word === 'END') parts[word].push(block());
    else if (word) declare();
    else rule();
  }
  for (const name of expressions.called) if (!defined.has(name)) throw new Error(`function ${name} is not defined`);

  const until = (signal: string, code: string) =>
    `try {${code}} catch (thrown) { if (thrown !== "${signal}") throw thrown; }`;
  const records = `records: while (typeof (line = m.read() ?? await m.readNextFile()) === 'string') {
    m.record = line; ${until('next', parts.rules.join('\n'))}
  }`;
  const main = parts.BEGIN.join('') + (parts.rules.length || parts.END.length ? records : '');
  const body = [SCRATCH, ...parts.declarations, until('exit', main), until('exit', parts.END.join(''))].join('\n');
  // oxlint-disable-next-line no-implied-eval -- The program's text reaches this only as names, numbers and quoted strings.
  return new Function('m', `const g = m.globals; return (async () => {${body}})()`) as never;
}
