/** `bc` as scripts use it: exact decimal expressions, comparisons, variables and `scale`. It has no control flow. */
import { result, toText } from './bytes.js';
import { command, lines, parseOptions } from './command.js';

/** The number `digits / 10^scale`. */
type Decimal = [digits: bigint, scale: number];

const LEVELS = [['||'], ['&&'], ['<', '>', '<=', '>=', '==', '!='], ['+', '-'], ['*', '/', '%']];

const power = (scale: number) => 10n ** BigInt(scale);
const cut = ([digits, from]: Decimal, scale: number): Decimal => [(digits * power(scale)) / power(from), scale];
const truth = (value: unknown): Decimal => [value ? 1n : 0n, 0];

function apply(operator: string, a: Decimal, b: Decimal, scale: number): Decimal {
  const finer = Math.max(a[1], b[1]);
  const [x, y] = [cut(a, finer)[0], cut(b, finer)[0]];
  if ((operator === '/' || operator === '%') && !y) throw new Error('Divide by zero');
  switch (operator) {
    case '+':
      return [x + y, finer];
    case '-':
      return [x - y, finer];
    case '*':
      return cut([a[0] * b[0], a[1] + b[1]], Math.min(a[1] + b[1], Math.max(scale, finer)));
    case '/':
      return [(x * power(scale)) / y, scale];
    case '%':
      return apply('-', a, [apply('/', a, b, scale)[0] * b[0], scale + b[1]], scale);
    case '^': {
      const times = Math.abs(Number(cut(b, 0)[0]));
      const exact: Decimal = [a[0] ** BigInt(times), a[1] * times];
      return y < 0 ? apply('/', [1n, 0], exact, scale) : cut(exact, Math.min(exact[1], Math.max(scale, a[1])));
    }
    default:
      return truth(
        {
          '<': x < y,
          '>': x > y,
          '<=': x <= y,
          '>=': x >= y,
          '==': x === y,
          '!=': x !== y,
          '&&': x && y,
          '||': x || y,
        }[operator],
      );
  }
}

function squareRoot(value: Decimal, least: number): Decimal {
  const scale = Math.max(least, value[1]);
  const [square] = cut(value, 2 * scale);
  if (square < 0) throw new Error('Square root of a negative number');
  let root = square;
  while (root * root > square) root = (root + square / root) / 2n;
  return [root, scale];
}

function print([digits, scale]: Decimal): string {
  if (!digits || !scale) return String(digits);
  const text = String(digits < 0 ? -digits : digits).padStart(scale, '0');
  return `${digits < 0 ? '-' : ''}${text.slice(0, -scale)}.${text.slice(-scale)}`;
}

function evaluate(source: string, variables: Map<string, Decimal>): Decimal {
  const tokens: string[] = source.match(/\d*\.\d+|\d+\.?|\w+|[<>=!]=|&&|\|\||\S/g) ?? [];
  const unsupported = new Error(`only expressions are supported here, not "${source}". Use awk or python3`);
  const scale = Number(variables.get('scale')![0]);
  if (scale < 0 || scale > 100_000) throw new Error('scale must be from 0 to 100000');
  const takes = (...wanted: string[]) => wanted.includes(tokens[0]!) && tokens.shift();

  function operand(): Decimal {
    if (takes('-')) return apply('-', [0n, 0], operand(), scale);
    if (takes('sqrt')) return squareRoot(operand(), scale);
    if (takes('(')) {
      const value = expression();
      if (takes(')')) return value;
      throw unsupported;
    }
    const token = tokens.shift() ?? '';
    if (/^[a-z]/.test(token)) return variables.get(token) ?? [0n, 0];
    if (!/^\.?\d[\d.]*$/.test(token)) throw unsupported;
    return [BigInt(token.replace('.', '')), token.split('.')[1]?.length ?? 0];
  }

  function expression(level = 0): Decimal {
    let value = LEVELS[level] ? expression(level + 1) : operand();
    if (!LEVELS[level]) return takes('^') ? apply('^', value, expression(level), scale) : value;
    for (let operator; (operator = takes(...LEVELS[level]));)
      value = apply(operator, value, expression(level + 1), scale);
    return value;
  }

  const value = expression();
  if (tokens.length) throw unsupported;
  return value;
}

/** Decimal arithmetic of any precision: expressions and assignments only, in base ten. */
export const bc = command('bc', async (args, { read }) => {
  const { operands, has } = parseOptions(args, 'l mathlib', 'q quiet');
  const variables = new Map<string, Decimal>([['scale', [has('l') ? 20n : 0n, 0]]]);
  const printed: string[] = [];
  const sources = await Promise.all([...operands, '-'].map(async (name) => toText(await read(name))));
  for (const statement of sources.join('\n').split(/[;\n]/)) {
    const [, name, source] = /^(?:([a-z]\w*)\s*=(?!=))?(.*)/s.exec(statement.trim())!;
    if (source === 'quit') break;
    if (/^[io]base$/.test(name ?? '')) throw new Error(`${name} is not supported here. Use printf`);
    if (name) variables.set(name, evaluate(source!, variables));
    else if (source) printed.push(print(evaluate(source, variables)));
  }
  return result(0, lines(printed));
});
