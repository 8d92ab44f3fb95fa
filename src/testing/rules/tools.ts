import { Ajv2020 } from 'ajv/dist/2020.js';
import { isCustom } from '../prompt.js';
import { reject } from '../rejection.js';
import type { MessagesRequest } from '../types.js';

const PROPERTY_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;
const ajv = new Ajv2020();

function checkSchema(schema: Record<string, unknown>, path: string): void {
  if (schema.oneOf || schema.allOf || schema.anyOf)
    reject(`${path}: input_schema does not support oneOf, allOf, or anyOf at the top level`);
  // The draft is fixed, whatever `$schema` says.
  if (!ajv.validate('https://json-schema.org/draft/2020-12/schema', schema))
    reject(`${path}: JSON schema is invalid. It must match JSON Schema draft 2020-12`);
  if (!Object.keys(schema.properties ?? {}).every((name) => PROPERTY_NAME.test(name)))
    reject(`${path}.properties: Property keys should match pattern '${PROPERTY_NAME.source}'`);
}

/** The rules on tool definitions. */
export function checkTools({ tools = [] }: MessagesRequest): void {
  tools.forEach((tool, i) => {
    if (isCustom(tool)) checkSchema(tool.input_schema ?? {}, `tools.${i}.custom.input_schema`);
  });
  const names = tools.flatMap(({ name }) => name ?? []);
  if (new Set(names).size < names.length) reject('tools: Tool names must be unique.');
  if (tools.length && tools.every((tool) => tool.defer_loading))
    reject('All tools have defer_loading set. At least one tool must be non-deferred.');
}
