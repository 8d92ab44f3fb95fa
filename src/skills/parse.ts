import { decode, encode, isUtf8 } from '../fs/bytes.js';
import { DEFAULT_LIMITS, type Limits } from '../protocol/limits.js';
import type { Diagnostic, SkillMeta } from '../protocol/skills.js';
import { error, warning } from './entry.js';
import { asTexts, isRecord, toMeta } from './fields.js';
import { readFields, type Field } from './frontmatter.js';

/** What a SKILL.md holds. It does not load if `meta` is missing, and then a diagnostic says why. */
interface ParsedSkill {
  meta?: SkillMeta;
  body: string;
  diagnostics: Diagnostic[];
  /** Harmless departures from the specification. Only a strict validator reports them. */
  departures: Diagnostic[];
}

interface ParseOptions {
  /** For diagnostics. */
  path?: string;
  /** The name of the folder that holds the file, if it has one. */
  folder?: string;
  /** The name to use if neither the file nor a folder gives one. */
  fallbackName?: string;
  limits?: Limits;
}

const SPEC_FIELDS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'];
const CLIENT_FIELDS = ['disable-model-invocation', 'user-invocable', 'argument-hint', 'context', 'agent'];
const MAX_LENGTHS = { name: 64, description: 1024, compatibility: 500 } as const;

/** The error for a SKILL.md over `limits.skillMdBytes`. The caller compares the size, so it need not read the file. */
export function tooLarge(path: string, limits: Limits): Diagnostic {
  const message = `SKILL.md is over ${limits.skillMdBytes} bytes (limits.skillMdBytes). Move detail into other files.`;
  return error('limit_exceeded', path, message);
}

/** Reads a SKILL.md leniently. It never throws: every fault becomes a diagnostic. */
export function parseSkill(bytes: Uint8Array, options: ParseOptions = {}): ParsedSkill {
  const { path = 'SKILL.md', folder, limits = DEFAULT_LIMITS } = options;
  const result: ParsedSkill = { body: '', diagnostics: [], departures: [] };
  const warn = (code: string, line: number, message: string) =>
    void result.diagnostics.push({ ...warning(code, path, message), line });
  const depart = (code: string, line: number, message: string) =>
    void result.departures.push({ ...warning(code, path, message), line });
  const refuse = (code: string, message: string, line = 1) => {
    result.diagnostics.push({ ...error(code, path, message), line });
    return result;
  };

  if (bytes.length > limits.skillMdBytes) return { ...result, diagnostics: [tooLarge(path, limits)] };
  if (bytes.subarray(0, 8).includes(0))
    return refuse('not_utf8', 'The file is UTF-16 or binary. Save it as UTF-8 text.');
  if (bytes[0] === 0xef && bytes[1] === 0xbb) depart('byte_order_mark', 1, 'The file starts with a byte order mark.');
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length;
  if (!isUtf8(bytes)) {
    warn(
      'not_utf8',
      lineAt(text.indexOf('\uFFFD')),
      'Some characters are not valid UTF-8 and were replaced. Save the file as UTF-8.',
    );
  }

  const opening = /^(\s*)---[^\S\n]*(?:\n|$)/.exec(text);
  if (!opening) return refuse(...whyNoFrontmatter(text.trim()));
  if (opening[1])
    warn('late_frontmatter', 1, 'The frontmatter does not start on the first line. Remove what is before "---".');
  const rest = text.slice(opening[0].length);
  const closing = /^---[^\S\n]*$/m.exec(rest) ?? /^(?:\.\.\.|[ \t]*---+)[^\S\n]*$/m.exec(rest);
  if (!closing) return refuse('unclosed_frontmatter', 'The frontmatter is not closed. End it with a line of "---".');
  const yaml = rest.slice(0, closing.index);
  const first = lineAt(opening[0].length);
  if (closing[0].trimEnd() !== '---')
    depart('odd_fence', lineAt(opening[0].length + yaml.length), 'End the frontmatter with exactly "---".');
  const control = yaml.search(/[^\P{Cc}\t\n\x85]/u);
  if (control >= 0)
    depart('control_character', lineAt(opening[0].length + control), 'YAML allows no control character. Remove it.');
  if (encode(yaml).length > limits.frontmatterBytes) {
    return refuse(
      'limit_exceeded',
      `The frontmatter is over ${limits.frontmatterBytes} bytes (limits.frontmatterBytes). Move detail into the body.`,
    );
  }
  result.body = rest
    .slice(closing.index + closing[0].length)
    .replace(/^\s*\n/, '')
    .trimEnd();

  const fields = readFields(yaml, (code, line, message) => warn(code, first + line, message));
  if (!fields)
    return refuse('not_a_mapping', 'The frontmatter is not a mapping. Write it as "key: value" lines.', first);
  const lineOf = (key: string) => (fields.has(key) ? first + fields.get(key)!.line : 1);
  const values = [...fields].map(([key, { value }]): [string, unknown] => [key, value]);
  const meta = toMeta(Object.fromEntries(values));

  if (!meta.description) {
    const state = fields.has('description') ? 'empty' : 'missing';
    return refuse(
      `${state}_description`,
      `The description is ${state}. Say what the skill does and when to use it.`,
      lineOf('description'),
    );
  }
  if (meta.name) checkName(meta.name, folder, (code, message) => warn(code, lineOf('name'), message));
  else {
    meta.name = toMeta({ name: (folder ?? options.fallbackName)?.normalize() }).name;
    if (!meta.name)
      return refuse('missing_name', 'The name is missing, and there is no folder to take it from. Add "name:".');
    warn('missing_name', lineOf('name'), `The name is missing, so "${meta.name}" is used. Add "name:".`);
  }
  for (const [key, most] of Object.entries(MAX_LENGTHS)) {
    const { length } = Array.from(meta[key as keyof typeof MAX_LENGTHS] ?? '');
    if (length > most)
      warn(`${key}_too_long`, lineOf(key), `The ${key} is over ${most} characters: it has ${length}. Shorten it.`);
  }
  checkMetadata(fields.get('metadata'), (message) => warn('invalid_metadata', lineOf('metadata'), message));

  if (typeof (fields.get('allowed-tools')?.value ?? '') !== 'string') {
    depart('tools_not_text', lineOf('allowed-tools'), 'allowed-tools should be one string, with spaces between tools.');
  } else if (/,/.test(String(Object.fromEntries(values)['allowed-tools']).replace(/\([^()]*\)/g, ''))) {
    depart('tools_with_commas', lineOf('allowed-tools'), 'allowed-tools should have spaces between tools, not commas.');
  }
  if (fields.has('compatibility') && !meta.compatibility)
    depart('empty_compatibility', lineOf('compatibility'), 'compatibility is empty.');
  const others = values.filter(([key]) => !SPEC_FIELDS.includes(key));
  for (const [key] of others) {
    depart(
      CLIENT_FIELDS.includes(key) ? 'client_field' : 'unknown_field',
      lineOf(key),
      `The specification has no field "${key}".`,
    );
  }
  const extra = others.filter(([key]) => !CLIENT_FIELDS.includes(key));
  return { ...result, meta: extra.length ? { ...meta, extra: asTexts(extra) } : meta };
}

function whyNoFrontmatter(text: string): [code: string, message: string] {
  if (!text) return ['no_frontmatter', 'The file is empty: it has no frontmatter.'];
  if (/^<(?:!doctype|html|head|body)\b/i.test(text)) {
    return [
      'html_page',
      'This is an HTML page instead of a SKILL.md. Use the raw file, and check that it exists on the server.',
    ];
  }
  if (text.length < 1000 && /^[^\s#][^\n]*\.md$/i.test(text) && /\/|^\S+$/.test(text)) {
    return [
      'link_as_text',
      `The file holds a link target (${text}), not a skill. Copy the file that the symbolic link points to.`,
    ];
  }
  return [
    'no_frontmatter',
    'The file has no frontmatter. Start it with a line of "---", then "name:" and "description:", then "---".',
  ];
}

function checkName(written: string, folder: string | undefined, warn: (code: string, message: string) => void): void {
  const name = written.normalize('NFKC');
  if (name !== name.toLowerCase() || !/^[\p{L}\p{M}\p{N}]+(?:-[\p{L}\p{M}\p{N}]+)*$/u.test(name)) {
    warn('invalid_name', `The name "${written}" is not lowercase letters, digits and single hyphens between them.`);
  }
  if (folder !== undefined && name !== folder.normalize('NFKC')) {
    warn('name_mismatch', `The name "${written}" does not match its folder, "${folder}".`);
  }
}

function checkMetadata(field: Field | undefined, warn: (message: string) => void): void {
  if (!field?.value) return;
  if (!isRecord(field.value))
    return warn('metadata is not a mapping, and was left out. Write indented "key: value" lines.');
  const nested = Object.entries(field.value).flatMap(([key, value]) =>
    typeof (value ?? '') === 'string' ? [] : [key],
  );
  if (nested.length) warn(`A metadata value is not a string (${nested.join(', ')}), and is kept as JSON text.`);
}
