/** Places where just-bash would read or expand a word otherwise than Bash. */
import { extend, internals, isFunctionBody, wrap, type Parser, type Part, type Shell, type Word } from './internals.js';
import { named } from './patterns.js';

/** Where a parser that has read no script says that an error is. */
const PLACE = { line: 1, column: 1 };
const ATTRIBUTES = ['namerefs', 'integerVars', 'lowercaseVars', 'uppercaseVars', 'readonlyVars'];

const literal = (value: string): Part => ({ type: 'Literal', value });
const quoted = (parts: Part[]): Part => ({
  type: 'DoubleQuoted',
  parts: parts.flatMap((part) => (part.type === 'DoubleQuoted' ? part.parts! : part)),
});
const isList = ({ parameter = '', parts = [], operation }: Part): boolean =>
  /^@$|\[@\]$/.test(parameter) || [...parts, ...(operation?.word?.parts ?? [])].some(isList);

/** Only `$`, backquotes and their escapes are special here. just-bash would change `'^a$'`, `\.` and `=~` too. */
function hereDocument(parser: Parser, text: string, dropsQuotes = false): Part[] {
  const plain = /(?:\\[^]?|\$(?![\w{([@*#?$!-])|[^\\$`]+)+/y;
  const parts: Part[] = [];
  for (let at = 0; at < text.length;) {
    plain.lastIndex = at;
    const run = plain.exec(text)?.[0];
    const { part, endIndex } = run
      ? {
          part: literal((dropsQuotes ? run.replaceAll('"', '') : run).replace(/\\(?:\n|([$`\\]))/g, '$1')),
          endIndex: at + run.length,
        }
      : text[at] === '$'
        ? internals.parseExpansion(parser, text, at, true)
        : parser.parseBacktickSubstitution(text, at);
    if (part) parts.push(part);
    at = endIndex;
  }
  return [quoted(parts)];
}

/** The items of the array whose text is about to be read. */
const items: Word[] = [];

wrap('parseWord', (original, parser, text, ...flags) => {
  if (flags[3]) return hereDocument(parser, text);
  return items.length ? [{ type: 'Literal', value: text, items: items.splice(0) }] : original(parser, text, ...flags);
});

/** What `${a[@]+"${a[@]}"}` or `"${@:-x}"` comes to, as a plainer word. just-bash would join its items into one. */
async function chosen(shell: Shell, word: Word): Promise<Word> {
  const isQuoted = word.parts[0]?.type === 'DoubleQuoted';
  const [part, ...others] = isQuoted ? [...word.parts[0]!.parts!, ...word.parts.slice(1)] : word.parts;
  const operation = part?.operation;
  if (others.length || !operation?.word || !/^(UseAlternative|DefaultValue)$/.test(operation.type) || !isList(part!))
    return word;
  const plain = { ...part!, operation: null };
  const probe = { ...part!, operation: { ...operation, type: 'UseAlternative', word: { parts: [literal('x')] } } };
  const items = isList(plain) && (await internals.wordFields(shell, { parts: [quoted([plain])] })).values;
  const isSet = items
    ? !!(operation.checkEmpty ? items.join(' ') : items).length
    : !!(await internals.wordText(shell, { parts: [probe] }));
  if (!isSet && operation.type === 'UseAlternative') return word;
  const parts = isSet && operation.type === 'DefaultValue' ? [plain] : operation.word.parts;
  if (!isQuoted && parts.some(({ type }) => type === 'Literal')) return word;
  return { parts: isQuoted ? [quoted(parts)] : parts };
}

wrap('wordFields', async (original, shell, word) => {
  const fields = await original(shell, await chosen(shell, word));
  // `"${a[*]+x}"` and `"${*:2}"` are words even if they are empty.
  const [part] = word.parts[0]?.parts ?? [];
  const isKept =
    word.parts.length === 1 &&
    /^(UseAlternative|Substring|Pattern)/.test(part?.operation?.type ?? '') &&
    !isList(part!);
  return isKept && !fields.values.length ? { ...fields, values: [''] } : fields;
});

// `local a=("$@" $(ls) *.txt)` would not expand its items, so their words are kept as they were read.
wrap('itemSource', (original, parser, word) => {
  const at = items.length;
  const text = original(parser, word);
  // This also drops the words inside braces, for which `original` calls itself.
  items.splice(at, Infinity, { ...word, isKeyed: /^\[.+\]=/s.test(text) });
  return text;
});

wrap('declaredArray', async (original, shell, word) => {
  const { value = '', items } = word.parts[0] ?? {};
  if (!items) return original(shell, word);
  const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const values: string[] = [];
  for (const item of items) {
    if (item.isKeyed) values.push((await internals.wordText(shell, item)).replace(/(?<=\]=).*/s, quote));
    else values.push(...(await internals.wordFields(shell, item)).values.map(quote));
  }
  return `${value.split('(')[0]}(${values.join(' ')})`;
});

/** Expands the variables and substitutions in a text, and removes its double quotes. */
export const expanded = (shell: Shell, text: string): Promise<string> =>
  internals.wordText(shell, {
    parts: hereDocument(Object.assign(new internals.Parser(), { tokens: [PLACE] }), text, true),
  });

// `${a[$((i - 1))]}` would be run as a command.
wrap('subscript', (original, shell, text) => (/\$[({\d]/.test(text) ? expanded(shell, text) : original(shell, text)));

// What is quoted in `[[ $text =~ ^"$name"$ ]]` is no pattern.
wrap('conditionText', async (original, shell, word) => {
  const parts: Part[] = [];
  for (const part of word.parts)
    parts.push(
      part.type.endsWith('Quoted')
        ? { type: 'Escaped', value: await internals.wordText(shell, { parts: [part] }) }
        : part,
    );
  return original(shell, { parts });
});

// In `[[ $text =~ a.*b ]]`, a dot matches the end of a line too.
wrap('conditionPattern', (original, pattern) =>
  original(pattern).replace(/\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\./gs, (token) =>
    token === '.' ? '[\\s\\S]' : token,
  ),
);

// Letters beyond ASCII are letters. `${name//[^[:alnum:]]/_}` would give many files one name.
for (const kind of ['globClass', 'expansionClass', 'conditionClass'] as const)
  wrap(kind, (original, name) => (/^(alpha|alnum|upper|lower|print|graph)$/.test(name) ? named(name) : original(name)));

/** The patterns of each `case` that has begun. In `*"$name"`, what is quoted would be a pattern too. */
const branches = new WeakSet<Word>();

extend('executeCommand', (_, original, command, ...rest) => {
  if (command.type === 'Case')
    for (const word of command.items!.flatMap(({ patterns }) => patterns)) branches.add(word);
  return original(command, ...rest);
});
wrap('wordText', (original, shell, word) => (branches.has(word) ? internals.wordPattern : original)(shell, word));
internals.isQuotedCase = () => false;

// In `case` and `==`, `[!0-9]` would match a digit.
wrap('casePattern', (original, pattern, isExtended) =>
  original(pattern, isExtended).replace(/\\.|\[!|\[:(\w+):\]/gs, (token, name?: string) =>
    name ? internals.globClass(name) : token === '[!' ? '[^' : token,
  ),
);

// `{1..20000}` would end at 10,000. Past 100,000 it is now an error.
internals.mostInRange = Infinity;

// A name made by `local -n` stands for an array too.
wrap('assignArray', (original, shell, command, name, ...rest) =>
  original(shell, command, internals.referent(shell, name) ?? name, ...rest),
);
wrap('elementsOf', (original, shell, name) => original(shell, internals.referent(shell, name) ?? name));

// The attributes of a function's own variables end with it.
extend('executeCommand', ({ ctx: { state } }, original, command, ...rest) => {
  if (!isFunctionBody(state, command)) return original(command, ...rest);
  const setOf = (kind: string): Set<string> | undefined => Reflect.get(state, kind);
  const before = ATTRIBUTES.map((kind) => new Set(setOf(kind)));
  return original(command, ...rest).finally(() => {
    for (const name of state.localScopes.at(-1)!.keys())
      ATTRIBUTES.forEach((kind, at) => before[at]!.has(name) || setOf(kind)?.delete(name));
  });
});

// `local` passes over these attributes, and `declare` in a function is the same command.
extend('runCommand', (_, original, name, args, ...rest) =>
  original(name === 'local' && /^-\w*[Ailru]/.test(args[0] ?? '') ? 'declare' : name, args, ...rest),
);

// `SECONDS=0` sets the clock.
extend('executePipeline', async ({ ctx: { state } }, original, pipeline) => {
  const output = await original(pipeline);
  const seconds = state.env.get('SECONDS');
  if (state.env.delete('SECONDS')) state.startTime = Date.now() - 1000 * (Number(seconds) || 0);
  return output;
});

wrap('variable', async (original, shell, name, mustBeSet, ...rest) => {
  if (/^EPOCH(SECONDS|REALTIME)$/.test(name))
    return name === 'EPOCHSECONDS' ? String(Math.floor(Date.now() / 1000)) : (Date.now() / 1000).toFixed(6);
  // Under `set -u`, `${!array[@]}` would complain of a variable with no name.
  return original(shell, name, name ? mustBeSet : false, ...rest);
});

const { expand } = internals.Glob.prototype;

// A pattern that ends in a slash matches only directories. `**` would match hidden files, and no directory.
internals.Glob.prototype.expand = async function (this: typeof internals.Glob.prototype, pattern) {
  const [, before, after] = (this.globstar && /^(.*?\/|)\*\*(?:\/(.*))?$/s.exec(pattern)) || [];
  if (before !== undefined) {
    const paths = before && !after ? await this.expand(before) : [];
    for (let above = before; /^\/?$/.test(above) || (await this.expand(above)).length; above += '*/')
      for (const path of await this.expand(above + (after === '' ? '*/' : (after ?? '*')))) paths.push(path);
    return [...new Set(paths)].sort();
  }
  if (!/[^/]\/$/.test(pattern)) return expand.call(this, pattern);
  const paths = await expand.call(this, pattern.slice(0, -1));
  const found = await Promise.all(
    paths.map((path) => this.fs.stat(this.fs.resolvePath(this.cwd, path)).catch(() => {})),
  );
  return paths.filter((_, at) => found[at]?.isDirectory).map((path) => `${path}/`);
};
