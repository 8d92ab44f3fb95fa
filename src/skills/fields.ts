import type { SkillMeta } from '../protocol/skills.js';

/** Whether a parsed value is a mapping: not null, and not a list. */
export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A field as trimmed text. Anything nested becomes JSON. */
export const asText = (value: unknown): string =>
  value == null ? '' : (typeof value === 'string' ? value : JSON.stringify(value)).toWellFormed().trim();

/** The fields as an object, each value passed through `asText`. The last of a name wins. */
export const asTexts = (fields: [string, unknown][]): Record<string, string> =>
  Object.fromEntries(fields.map(([key, value]) => [key, asText(value)]));

/** Reads the fields of a frontmatter or of an index entry, which have the same names. */
export function toMeta(fields: Record<string, unknown>): SkillMeta {
  const text = (key: string) => asText(fields[key]);
  const optional = (key: string, field = key) => text(field) && { [key]: text(field) };
  return {
    name: text('name').replace(/[\s\p{Cc}]+/gu, ' '),
    description: text('description'),
    // Spaces and commas separate tools, except within parentheses.
    allowedTools: [fields['allowed-tools']]
      .flat()
      .flatMap((tools) => asText(tools).match(/(?:\([^()]*\)|[^\s,])+/g) ?? []),
    metadata: isRecord(fields.metadata) ? asTexts(Object.entries(fields.metadata)) : {},
    modelInvocable: !/^(?:true|yes|on|1)$/i.test(text('disable-model-invocation')),
    userInvocable: !/^(?:false|no|off|0)$/i.test(text('user-invocable')),
    ...optional('license'),
    ...optional('compatibility'),
    ...optional('context'),
    ...optional('agent'),
    ...optional('argumentHint', 'argument-hint'),
  };
}
