import { RE2JS } from 're2js';
import { messageOf } from '../../protocol/errors.js';

/** RE2 takes time in proportion to the text, so no pattern can hang the worker. */
export function compile(pattern: string): (text: string) => boolean {
  try {
    const regex = RE2JS.compile(pattern);
    return (text) => regex.test(text);
  } catch (error) {
    throw new SyntaxError(messageOf(error));
  }
}
