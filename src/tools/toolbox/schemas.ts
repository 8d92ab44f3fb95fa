import type { JsonSchema } from '../../protocol/content.js';
import { isRecord } from '../../skills/fields.js';

type Test = (value: unknown) => boolean;

const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'null', 'array', 'object']);
const MOST_DEPTH = 40;

const isText: Test = (value) => typeof value === 'string';
const setOf = (test: Test) => (value: unknown) =>
  Array.isArray(value) && value.every(test) && new Set(value).size === value.length;
const mapOf = (test: Test) => (value: unknown) => isRecord(value) && Object.values(value).every(test);

function isPattern(value: unknown): boolean {
  try {
    return isText(value) && !!new RegExp(value as string, 'u');
  } catch {
    return false;
  }
}

/** Whether a schema is valid by draft 2020-12, with every reference leading somewhere within it. */
export function isWellFormed(root: JsonSchema): boolean {
  let depth = 0;
  const isSchema: Test = (value) => {
    if (typeof value === 'boolean') return true;
    depth++;
    const valid =
      depth < MOST_DEPTH &&
      isRecord(value) &&
      Object.entries(value).every(([keyword, each]) => tests.get(keyword)?.(each) ?? true);
    depth--;
    return valid;
  };
  const resolves: Test = (ref) =>
    /^#(\/|$)/.test(ref as string) &&
    isText(ref) &&
    isRecord(
      (ref as string)
        .split('/')
        .slice(1)
        .reduce<unknown>((at, key) => (at as JsonSchema)?.[key.replaceAll('~1', '/').replaceAll('~0', '~')], root),
    );
  const rules: [string, Test][] = [
    ['type', (value) => TYPES.has(value) || (setOf((each) => TYPES.has(each))(value) && !!(value as []).length)],
    ['items additionalProperties contains not if then else propertyNames contentSchema', isSchema],
    ['unevaluatedItems unevaluatedProperties', isSchema],
    ['properties $defs definitions dependentSchemas', mapOf(isSchema)],
    ['patternProperties', (value) => mapOf(isSchema)(value) && Object.keys(value as object).every(isPattern)],
    ['allOf anyOf oneOf prefixItems', (value) => Array.isArray(value) && !!value.length && value.every(isSchema)],
    ['required', setOf(isText)],
    ['dependentRequired', mapOf(setOf(isText))],
    ['dependencies', mapOf((value) => setOf(isText)(value) || isSchema(value))],
    ['enum examples', Array.isArray],
    ['minimum maximum exclusiveMinimum exclusiveMaximum', Number.isFinite],
    ['multipleOf', (value) => Number.isFinite(value) && (value as number) > 0],
    [
      'minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains',
      (value) => Number.isInteger(value) && (value as number) >= 0,
    ],
    ['uniqueItems deprecated readOnly writeOnly', (value) => typeof value === 'boolean'],
    ['title description format $comment $schema contentEncoding contentMediaType', isText],
    ['pattern', isPattern],
    ['$ref', resolves],
    ['$id $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor $vocabulary', () => false],
  ];
  const tests = new Map(rules.flatMap(([keywords, test]) => keywords.split(' ').map((keyword) => [keyword, test])));
  return isSchema(root);
}

/** Whether model services take a well-formed schema as a tool's. One that they refuse would fail every request. */
export function isDeclarable({ type, properties = {}, ...rest }: JsonSchema): boolean {
  return (
    type === 'object' &&
    !['oneOf', 'anyOf', 'allOf', 'not', 'enum'].some((keyword) => keyword in rest) &&
    Object.keys(properties as object).every((key) => /^[\w.-]{1,64}$/.test(key))
  );
}
