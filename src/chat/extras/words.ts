import type { ChatStrings } from '../strings.js';
import type { View } from '../view.js';
import { MORE_STRINGS } from './strings.js';

const tables = new WeakMap<object, ChatStrings>();

/** Every word: English, under the language's and the site's own. */
export function wordsOf({ strings }: View): ChatStrings {
  let all = tables.get(strings);
  if (!all) {
    const given = { ...MORE_STRINGS, ...strings };
    all = { ...given, tools: { ...MORE_STRINGS.tools, ...given.tools }, asks: { ...MORE_STRINGS.asks, ...given.asks } };
    tables.set(strings, all);
  }
  return all;
}
