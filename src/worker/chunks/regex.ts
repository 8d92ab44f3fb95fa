import { RE2JS } from 're2js';
import type { Regex } from '../../fs/search.js';
import { messageOf } from '../../protocol/errors.js';

/** RE2 takes time in proportion to the text, so no pattern can hang the worker. */
export function compile(pattern: string): Regex {
  try {
    const regex = RE2JS.compile(pattern);
    return {
      test: (text) => regex.test(text),
      search(text) {
        const matcher = regex.matcher(text);
        return matcher.find() ? matcher.start() : -1;
      },
    };
  } catch (error) {
    throw new SyntaxError(messageOf(error));
  }
}

declare module '../load.js' {
  interface Chunks {
    regex: typeof import('./regex.js');
  }
}
