import { isAlias, isMap, isScalar, parseDocument, type Document, type Pair, type ParsedNode } from 'yaml';

/** Notes a fault at a line of the frontmatter, from 0. */
type Report = (code: string, line: number, message: string) => void;

/** A top-level entry of the frontmatter. Every scalar is text, so `007` and `1.10` stay as written. */
export interface Field {
  value: unknown;
  line: number;
}

/** Fields whose value is text, whatever YAML makes of it. */
const TEXT_FIELDS = new Set(['name', 'description', 'license', 'compatibility', 'argument-hint']);
const KEY = /^(["']?)([\p{L}\p{N}_][\p{L}\p{N}_./-]*)\1[ \t]*:/u;
const MAX_DEPTH = 8;

const parse = (text: string) =>
  parseDocument(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error', prettyErrors: false });

function isValid(document: Document): boolean {
  if (document.errors.length) return false;
  try {
    JSON.stringify(document.toJS()); // Throws on an alias that is unknown, circular or repeated without end.
    return true;
  } catch {
    return false;
  }
}

/** Reads YAML, re-quoting the entries that do not parse. Gives undefined if it is no mapping. */
export function readFields(yaml: string, report: Report): Map<string, Field> | undefined {
  let text = yaml;
  let document = parse(text);
  if (!isValid(document) || isScalar(document.contents)) {
    text = repair(yaml.split('\n'), 0, 0, report).join('\n');
    document = parse(text);
    if (!isValid(document)) return undefined;
  }
  const fields = new Map<string, Field>();
  if (!document.contents) return fields;
  if (!isMap(document.contents)) return undefined;

  let line = 0;
  let offset = 0;
  for (const pair of document.contents.items) {
    if (!isScalar(pair.key)) continue;
    for (; offset < pair.key.range[0]; offset++) if (text[offset] === '\n') line++;
    const written = String(pair.key.value);
    const key = written.toLowerCase();
    if (key !== written && TEXT_FIELDS.has(key)) report('key_case', line, `Write the key "${written}" as "${key}".`);
    if (fields.has(key)) report('duplicate_key', line, `Duplicate key "${key}": the last value is used.`);
    const value = TEXT_FIELDS.has(key)
      ? textOf(pair, key, text, document, (code, message) => report(code, line, message))
      : pair.value?.toJS(document);
    fields.set(key, { value, line });
  }
  return fields;
}

/** The text of a field, with whatever YAML took for a list, a tag or a comment put back. */
function textOf(
  { key, value }: Pair<ParsedNode, ParsedNode | null>,
  name: string,
  source: string,
  document: Document,
  report: (code: string, message: string) => void,
): unknown {
  if (!value) return '';
  if (isAlias(value)) return value.toJS(document);
  const plain = isScalar(value) && value.type === 'PLAIN';
  const written = () => fold(source.slice(source.indexOf(':', key.range[1]) + 1, value.range[1]).split('\n'));
  if (!isScalar(value) || (plain && value.tag && !value.tag.startsWith('tag:'))) {
    if (name !== 'argument-hint') report('not_text', `The ${name} is not plain text to YAML. Put it in quotes.`);
    return written();
  }
  const cut = plain && name === 'description' && /^[ \t]*#\S.*/.exec(source.slice(value.range[1]))?.[0];
  if (!cut) return value.value;
  report('hash_in_description', 'Other clients cut the description at "#", which starts a comment. Put it in quotes.');
  return String(value.value) + cut.replace(/\s#\s.*/, '');
}

function fold(lines: string[]): string {
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ');
}

/** Makes each entry of a mapping valid by itself. The result has as many lines, so line numbers hold. */
function repair(given: string[], first: number, depth: number, report: Report): string[] {
  const indent = /^\s*/.exec(given.find((line) => /^\s*[^\s#]/.test(line)) ?? '')![0];
  const lines = given.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  const starts = lines.flatMap((line, at) => (KEY.test(line) && !/^https?:\/\//.test(line) ? [at] : []));
  if (!starts.length) return given;
  const stray = lines.slice(0, starts[0]).findIndex((line) => /^\s*[^\s#]/.test(line));
  if (stray >= 0) report('invalid_yaml', first + stray, 'This text is not a "key: value" entry, and was left out.');

  const entries = starts.flatMap((start, index) => {
    const entry = lines.slice(start, starts[index + 1]);
    const document = parse(entry.join('\n'));
    if (isValid(document) && isMap(document.contents)) return entry;
    const [head, , key = ''] = KEY.exec(entry[0]!)!;
    const opening = entry[0]!.slice(head.length).trim();
    const rest = entry.slice(1);
    const nested = !opening && KEY.test(fold(rest)) && !TEXT_FIELDS.has(key) && depth < MAX_DEPTH;
    if (nested) {
      const mended = [head, ...repair(rest, first + start + 1, depth + 1, report).map((line) => `  ${line}`)];
      if (rest.some((line) => line.startsWith('\t')))
        report('invalid_yaml', first + start, `Indent ${key} with spaces, not tabs.`);
      if (isValid(parse(mended.join('\n')))) return mended;
    }
    const text = fold([/^[|>][+-]?$/.test(opening) ? '' : opening, ...rest.filter((line) => !line.startsWith('#'))]);
    report(
      'invalid_yaml',
      first + start,
      `Invalid YAML: ${causeOf(entry[0]!.slice(head.length), text)} in ${key}. It was read as text; put the value in quotes.`,
    );
    const items = !opening && !TEXT_FIELDS.has(key) && text.startsWith('- ') && rest.filter((line) => line.trim());
    const value = items ? items.map((line) => unquote(line.trim().replace(/^-\s*/, ''))) : unquote(text);
    return [`${head} ${JSON.stringify(value)}`, ...rest.map(() => '')];
  });
  return [...lines.slice(0, starts[0]).map(() => ''), ...entries];
}

const unquote = (text: string) => text.replace(/^(["'])(.*)\1$/s, '$2');

function causeOf(afterColon: string, text: string): string {
  if (afterColon.startsWith('\u00a0')) return 'a no-break space after the colon';
  if (/^\S/.test(afterColon)) return 'no space after the colon';
  if (/^[[{]/.test(text)) return 'unquoted brackets';
  if (/^["']/.test(text)) return 'a stray quote or backslash';
  if (/^[`@*%&!|>,]/.test(text)) return `an unquoted special character (${text[0]}) at the start`;
  return /:(?:\s|$)/.test(text) ? 'an unquoted colon' : 'wrong indentation';
}
