import type { Tool } from '../../agent/tool.js';
import type { JsonSchema } from '../../protocol/content.js';
import { fingerprint, head } from '../../protocol/text.js';
import { isDeclarable, isWellFormed } from './schemas.js';

/** A tool that comes and goes, ready to be declared, announced or found. */
export interface Late {
  tool: Tool;
  /** The name that its source knows it by. */
  ownName: string;
  /** Its spec as one line of JSON. */
  definition: string;
  print: string;
  declarable: boolean;
}

/** Says what is wrong with `value`. Undefined if nothing is, or if the schema cannot be used. */
export type FindFault = (schema: JsonSchema, value: unknown) => Promise<string | undefined>;

/** The shortest limit among the model services. */
const MOST_NAME = 64;
const MOST_DESCRIPTION = 4000;

/** `name` with only the characters that a tool's name may have. */
export const plainName = (name: string) => name.replace(/[^\w-]/gu, '_');

/** Makes valid names of those wanted, none of them `taken`, and takes them. A name that is valid as it is comes first. */
export function claimNames(wanted: string[], taken: Set<string>): string[] {
  const claim = (name: string) => (name && name.length <= MOST_NAME && !taken.has(name) ? (taken.add(name), name) : '');
  const kept = wanted.map((name) => plainName(name) === name && claim(name));
  return wanted.map((name, at) => {
    let valid = kept[at] || claim(plainName(name));
    for (let tries = 0; !valid; tries++)
      valid = claim(`${plainName(name).slice(0, MOST_NAME - 7)}_${fingerprint(name + tries).slice(-6)}`);
    return valid;
  });
}

/** Takes in one of the site's own tools as it is. */
export function adopt(tool: Tool, ownName = tool.spec.name): Late {
  const definition = JSON.stringify(tool.spec);
  const { input_schema: schema } = tool.spec;
  const declarable = isWellFormed(schema) && isDeclarable(schema);
  return { tool, ownName, definition, print: fingerprint(definition), declarable };
}

/** Takes in a tool that nobody has checked. Where its schema cannot judge an input, the tool itself does. */
export function adoptForeign(tool: Tool, name: string, findFault: FindFault): Late {
  const { $schema: _, $id: __, ...rest } = tool.spec.input_schema;
  const schema = { type: 'object', properties: {}, ...rest };
  const spec = {
    name,
    description: head(tool.spec.description, MOST_DESCRIPTION).toWellFormed(),
    input_schema: schema,
  };
  const check: Tool['check'] = async (input) =>
    schema.type === 'object' && isWellFormed(schema) ? findFault(schema, input) : undefined;
  return adopt({ ...tool, spec, check }, tool.spec.name);
}
