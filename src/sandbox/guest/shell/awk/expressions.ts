import type { Tokens } from './tokens.js';
import { unescape } from './values.js';

/** An expression as JavaScript, in which `m` is the `Machine` and `g` holds the global variables. */
export interface Code {
  value: string;
  /** Code that stores what `change` makes of `old`, and evaluates the place once. Only for what can be assigned. */
  update?: (change: string) => string;
  /** Only for a bare name. */
  table?: string;
  /** Only for a bare `/pattern/`. */
  pattern?: string;
  /** Only for `(a, b)`. */
  list?: Code[];
}

const KEYWORDS =
  /^(BEGIN|END|function|func|if|else|while|for|do|break|continue|next|nextfile|exit|return|delete|in|print|printf)$/;
const MATHS = ['sin', 'cos', 'atan2', 'exp', 'log', 'sqrt', 'int'];
/** The machine's functions. For each argument: `v` is a value, `p` a pattern and `t` an array. */
const BUILTINS = new Map(
  Object.entries({
    length: 'v',
    substr: 'vvv',
    index: 'vv',
    split: 'vtp',
    match: 'vpt',
    gensub: 'pvvv',
    sprintf: '',
    tolower: 'v',
    toupper: 'v',
    rand: '',
    srand: 'v',
    systime: '',
    system: 'v',
    close: 'v',
    fflush: 'v',
  }),
);

const number = ({ value }: Code) => `m.number(${value})`;
const text = ({ value }: Code) => `m.text(${value})`;
/** Code for whether an expression counts as true. */
export const truth = ({ value }: Code): string => `m.isTrue(${value})`;
const asPattern = (code: Code) => code.pattern ?? code.value;
const keyOf = (list: Code[]) => list.map(text).join(' + m.text(g.SUBSEP) + ');

function arithmetic(left: string, operator: string, right: string): string {
  if (operator === '/' || operator === '%') right = `m.divisor(${right})`;
  return `(${left} ${operator.replace('^', '**')} ${right})`;
}

const field = (index: string): Code => ({
  value: `m.field(${index})`,
  update: (change) => `m.updateField(${index}, ${change})`,
});

/** Compiles expressions. `locals` are the parameters of the function that is being read. */
export class Expressions {
  readonly #tokens: Tokens;
  /** In `print`, outside brackets, `>` redirects. */
  #isPrinting = false;
  locals: string[] = [];
  readonly called = new Set<string>();

  constructor(tokens: Tokens) {
    this.#tokens = tokens;
  }

  /** One or more expressions with commas between. */
  list(isPrinting = false): Code[] {
    const outer = this.#isPrinting;
    this.#isPrinting = isPrinting;
    const list = [this.any()];
    while (this.#tokens.accept(',')) list.push(this.any());
    this.#isPrinting = outer;
    return list.length === 1 ? (list[0]!.list ?? list) : list;
  }

  /** Code for the key in `[a, b]`, after its first bracket. */
  subscript(): string {
    const key = keyOf(this.list());
    this.#tokens.expect(']');
    return key;
  }

  variable(name = this.#tokens.take()): Code {
    if (!/^[A-Za-z_]/.test(name) || KEYWORDS.test(name))
      throw this.#tokens.error(`syntax error at ${name.trim() || 'the end'}`);
    const place = this.locals.includes(name) ? `_${name}` : `g.${name}`;
    return {
      value: place,
      table: `(${place} ??= new Map())`,
      update: (change) => `(${place} = (${change})(${place}))`,
    };
  }

  any(): Code {
    const test = this.#logical('||', () => this.#logical('&&', () => this.#membership()));
    if (!this.#tokens.accept('?')) return test;
    const first = this.any();
    this.#tokens.skip('\n');
    this.#tokens.expect(':');
    return { value: `(${truth(test)} ? ${first.value} : ${this.any().value})` };
  }

  #logical(operator: string, operand: () => Code): Code {
    let left = operand();
    while (this.#tokens.accept(operator)) left = { value: `(+(${truth(left)} ${operator} ${truth(operand())}))` };
    return left;
  }

  #membership(): Code {
    const tokens = this.#tokens;
    let left = this.#comparison();
    for (let operator; (operator = tokens.accept('~', '!~', 'in'));) {
      const test =
        operator === 'in'
          ? `${this.variable().table}.has(${keyOf(left.list ?? [left])})`
          : `m.matches(${left.value}, ${asPattern(this.#comparison())})`;
      left = { value: `(+${operator === '!~' ? '!' : ''}${test})` };
    }
    return left;
  }

  #comparison(): Code {
    const tokens = this.#tokens;
    let left = this.concatenation();
    if (!this.#isPrinting && tokens.acceptText(/\|\s*getline\b/y))
      left = this.#getline(`m.readFrom(${text(left)}, true)`);
    const operator = tokens.accept('<', '<=', '==', '!=', '>=', ...(this.#isPrinting ? [] : ['>']));
    return operator ? { value: `(+(m.compare(${left.value}, ${this.concatenation().value}) ${operator} 0))` } : left;
  }

  concatenation(): Code {
    const tokens = this.#tokens;
    const sum = () => this.#chain(['+', '-'], () => this.#chain(['*', '/', '%'], () => this.#unary()));
    const parts = [sum()];
    while (/^([\w"$(.]|!$|\+\+|--)/.test(tokens.current) && !KEYWORDS.test(tokens.current)) parts.push(sum());
    return parts.length > 1 ? { value: `(${parts.map(text).join(' + ')})` } : parts[0]!;
  }

  #chain(operators: string[], operand: () => Code): Code {
    let left = operand();
    for (let operator; (operator = this.#tokens.accept(...operators));)
      left = { value: arithmetic(number(left), operator, number(operand())) };
    return left;
  }

  #unary(): Code {
    const tokens = this.#tokens;
    const sign = tokens.accept('!', '-', '+');
    if (sign) return { value: sign === '!' ? `(+!${truth(this.#unary())})` : `(${sign}${number(this.#unary())})` };
    let base = this.#primary();
    const { update } = base;
    const step = update && tokens.accept('++', '--')?.[0];
    if (step) base = { value: `(${update(`(old) => (was = m.number(old)) ${step} 1`)}, was)` };
    const assignment = update && !step && tokens.accept('=', '+=', '-=', '*=', '/=', '%=', '^=', '**=');
    if (assignment) {
      const change =
        assignment === '=' ? 'given' : arithmetic('m.number(old)', assignment.slice(0, -1), 'm.number(given)');
      return { value: update(`((given) => (old) => ${change})(${this.any().value})`) };
    }
    return tokens.accept('^', '**') ? { value: arithmetic(number(base), '^', number(this.#unary())) } : base;
  }

  #place(): Required<Pick<Code, 'update'>> {
    const { update } = this.#primary();
    if (!update) throw this.#tokens.error();
    return { update };
  }

  #primary(): Code {
    const tokens = this.#tokens;
    if (tokens.current[0] === '/') {
      const pattern = `m.pattern(${JSON.stringify(tokens.takePattern())})`;
      return { value: `(+m.matches(m.record, ${pattern}))`, pattern };
    }
    const { isCall } = tokens;
    const token = tokens.take();
    if (/^"./s.test(token)) return { value: JSON.stringify(unescape(token.slice(1, -1))) };
    if (/^\.?\d/.test(token)) return { value: String(Number(token)) };
    if (token === '$') return field(number(/^[-+!]$/.test(tokens.current) ? this.#unary() : this.#primary()));
    if (token === '++' || token === '--')
      return { value: this.#place().update(`(old) => m.number(old) ${token[0]} 1`) };
    if (token === '(') {
      const list = this.#arguments();
      if (!list.length) throw tokens.error();
      return list.length > 1 ? { value: `(${keyOf(list)})`, list } : { value: list[0]!.value };
    }
    if (token === 'getline') return this.#getline();
    if (token === 'length' && tokens.current !== '(') return { value: 'm.length()' };
    const isBuiltin = BUILTINS.has(token) || [...MATHS, 'sub', 'gsub'].includes(token);
    const named = this.variable(token);
    if (isCall || isBuiltin) return (tokens.expect('('), { value: this.#call(token, this.#arguments()) });
    if (!tokens.accept('[')) return named;
    const place = `${named.table}, ${this.subscript()}`;
    return { value: `m.element(${place})`, update: (change) => `m.updateElement(${place}, ${change})` };
  }

  /** What follows an opening bracket. */
  #arguments(): Code[] {
    const list = this.#tokens.current === ')' ? [] : this.list();
    this.#tokens.skip('\n');
    this.#tokens.expect(')');
    return list;
  }

  #call(name: string, args: Code[]): string {
    if (MATHS.includes(name)) return `Math.${name === 'int' ? 'trunc' : name}(${args.map(number).join()})`;
    if (name === 'sub' || name === 'gsub') {
      const [pattern, replacement, { value, update } = field('0')] = args;
      if (!replacement || !update) throw this.#tokens.error(`${name} takes a pattern, a text and a variable`);
      const done = `m.substitute(${value}, ${asPattern(pattern!)}, ${replacement.value}, ${name === 'gsub'})`;
      return `(([count, changed]) => (count && ${update('() => changed')}, count))(${done})`;
    }
    const kinds = BUILTINS.get(name);
    if (kinds === undefined) {
      this.called.add(name);
      return `(await f_${name}(${args.map((code) => code.table ?? code.value).join()}))`;
    }
    const given = args.map((code, at) =>
      kinds[at] === 't' ? code.table : kinds[at] === 'p' ? asPattern(code) : code.value,
    );
    if (given.includes(undefined)) throw this.#tokens.error(`${name} needs the name of an array`);
    return `(${['system', 'close'].includes(name) ? 'await' : ''} m.${name}(${given.join()}))`;
  }

  #getline(source?: string): Code {
    const tokens = this.#tokens;
    const { update } =
      /^[A-Za-z_$]/.test(tokens.current) && !KEYWORDS.test(tokens.current) ? this.#place() : field('0');
    source ??= tokens.accept('<') ? `m.readFrom(${text(this.#primary())}, false)` : '(m.read() ?? m.readNextFile())';
    return {
      value: `(typeof (line = await ${source}) === 'string' ? (${update!('() => m.fromInput(line)')}, 1) : line)`,
    };
  }
}
