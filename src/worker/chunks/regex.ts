import { RE2JS } from 're2js';
import type { Regex } from '../../fs/search.js';
import { AgentError, messageOf } from '../../protocol/errors.js';

/** The most that a pattern's instructions times a line's characters may be, since nothing can stop a match in mid-line. */
const MOST_WORK = 3e8;

/** RE2 takes time in proportion to the text and the pattern, so with that bounded none can hang the worker. */
export function compile(pattern: string): Regex {
  try {
    const regex = RE2JS.compile(pattern);
    return {
      test(text) {
        if (text.length * regex.programSize() <= MOST_WORK) return regex.test(text);
        throw new AgentError(
          'limit_exceeded',
          `The pattern is too complex for a line of ${text.length} characters. Use plain text or a simpler pattern, or leave that file out.`,
        );
      },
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
