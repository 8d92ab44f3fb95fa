/** Bash counts in 64 bits. just-bash shifts and masks in 32, and rounds past 53. */
import { internals, wrap, type Integer } from './internals.js';
import { expanded } from './words.js';

const OPERATORS: Record<string, (left: bigint, right: bigint) => bigint | boolean> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '<<': (a, b) => a << (b & 63n),
  '>>': (a, b) => a >> (b & 63n),
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
};

function narrow(value: bigint | boolean | string): Integer {
  const wrapped = BigInt.asIntN(64, BigInt(value));
  return Number.isSafeInteger(Number(wrapped)) ? Number(wrapped) : wrapped;
}

wrap('calculate', (original, left, right, operator) => {
  const isRefused = (/^[/%]$/.test(operator) && !right) || (operator === '**' && right < 0);
  const operate = OPERATORS[operator];
  return operate && !isRefused ? narrow(operate(BigInt(left), BigInt(right))) : original(left, right, operator);
});

wrap('calculateAssignment', (_, left, right, operator) =>
  operator === '=' ? right : internals.calculate(left, right, operator.slice(0, -1)),
);

wrap('calculateUnary', (original, operand, operator) =>
  operator === '~' ? narrow(~BigInt(operand)) : operator === '+' ? operand : original(operand, operator),
);

wrap('parseNumber', (original, text) => (/^([1-9]\d*|0x[\da-f]+)$/i.test(text) ? narrow(text) : original(text)));

wrap('numberIn', async (original, shell, name, visited) => {
  const text = shell.state.env.get(name) ?? '';
  return /^-?\d{16,}$/.test(text) ? narrow(text) : original(shell, name, visited);
});

const { nextToken } = internals.Lexer.prototype;

// What is inside `(( ))` is one word up to each `;`. As the shell's own tokens, `>>=` and `<<` would be redirections.
internals.Lexer.prototype.nextToken = function () {
  const { input, pos, line, column } = this;
  if (this.dparenDepth !== 1 || /[;)]/.test(input[pos]!)) return nextToken.call(this);
  for (let depth = 0; this.pos < input.length && (depth || !/[;)]/.test(input[this.pos]!)); this.pos++) {
    depth += Number(input[this.pos] === '(') - Number(input[this.pos] === ')');
    if (input[this.pos] === '\n') this.line++;
  }
  return this.makeToken('WORD', input.slice(pos, this.pos).replace(/\\?\n/g, ' ').trim(), pos, line, column);
};

const { parseArithmetic } = internals;

// Bash expands the text first. just-bash reads `$(...)` and `${...}` in its own way, with no variables or functions.
internals.parseArithmetic = (parser, source) =>
  /[$`]/.test(source)
    ? { type: 'ArithmeticExpression', expression: { type: 'ArithVariable', name: source, source } }
    : parseArithmetic(parser, source);

wrap('evaluate', async (original, shell, node, ...rest) => {
  if (node.source === undefined) return original(shell, node, ...rest);
  // The key in `counts[$key]` is text, and is looked up later.
  const isKeyed = (name: string) => shell.state.associativeArrays?.has(name);
  const source = node.source.replace(/(?<![{#!\w])(\w+)\["?\$(?:(\w+)|\{(\w+)\})"?\]/g, (whole, name, bare, braced) =>
    isKeyed(name) ? `${name}[\\$${bare ?? braced}]` : whole,
  );
  const text = (await expanded(shell, source)).replace(/--(?=\d)/g, '- -');
  // just-bash would never get past a lone `$`.
  if (/`|(?<!\[)\$|\$(?!\w)/.test(text)) throw new internals.ArithmeticError(`${text}: syntax error: operand expected`);
  return original(shell, parseArithmetic(new internals.Parser(), text.trim() || '0').expression, ...rest);
});
