/** Bash counts in 64 bits. just-bash shifts and masks in 32, and rounds past 53. */
import { internals, wrap, type Integer } from './internals.js';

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
