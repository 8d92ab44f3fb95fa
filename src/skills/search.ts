import MiniSearch from 'minisearch';
import { head } from '../protocol/text.js';

/** Scripts that put no space between words, or join particles to them. */
const DENSE = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const RUNS = new RegExp(`([${DENSE}]+)|(?:(?![${DENSE}])[\\p{L}\\p{N}\\p{M}])+`, 'gu');
const FILLER = new Set('a an and the to of for in on with or is it my me i how do use when this that skill'.split(' '));

/** Words, without Latin accents. A dense script gives its overlapping pairs of letters, and single ideographs. */
function tokenize(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize()
    .toLowerCase();
  return [...plain.matchAll(RUNS)].flatMap(([word, dense]) => {
    if (!dense) return FILLER.has(word) ? [] : [word];
    const letters = Array.from(dense);
    const pairs = letters.slice(1).map((letter, at) => letters[at] + letter);
    return pairs.length ? [...pairs, ...(dense.match(/\p{sc=Han}/gu) ?? [])] : letters;
  });
}

/** Indexes names and descriptions. The function that it returns gives the matches, best first. */
export function indexEntries<Entry extends { meta: { name: string; description: string } }>(
  entries: Entry[],
): (query: string) => Entry[] {
  const index = new MiniSearch({
    fields: ['name', 'description'],
    tokenize,
    searchOptions: {
      boost: { name: 2 },
      prefix: (term) => !/^[a-z\d]{1,2}$/.test(term),
      fuzzy: (term) => (/^[a-z]{5,}$/.test(term) ? 0.2 : false),
    },
  });
  index.addAll(entries.map(({ meta: { name, description } }, id) => ({ id, name, description })));
  return (query) => index.search(head(query, 500)).map(({ id }) => entries[id as number]!);
}
