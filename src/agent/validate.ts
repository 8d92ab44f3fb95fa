import { Validator, type Schema } from '@cfworker/json-schema';
import type { JsonSchema } from '../protocol/content.js';
import { head } from '../protocol/text.js';

const validators = new WeakMap<JsonSchema, Validator>();

/** What is wrong with `value`, in words that a model can act on, or undefined. */
export function findFault(schema: JsonSchema, value: unknown): string | undefined {
  // The validator annotates the schema, which is also sent and stored.
  if (!validators.has(schema))
    validators.set(schema, new Validator(structuredClone(schema) as Schema, '2020-12', false));
  const { valid, errors } = validators.get(schema)!.validate(JSON.parse(JSON.stringify(value), withoutPrototype));
  if (valid) return undefined;
  // The other errors only say that something inside has one. `false` is also reported for a property that failed its own schema.
  const faults = errors.filter(
    ({ keyword, instanceLocation }) =>
      !/^(properties|items|prefixItems|additionalProperties|\$ref|allOf)$/.test(keyword) &&
      !(
        keyword === 'false' &&
        errors.some((other) => other.keyword !== 'false' && other.instanceLocation.startsWith(instanceLocation))
      ),
  );
  const lines = (faults.length ? faults : errors).slice(0, 8).map(({ keyword, instanceLocation, error }) => {
    const place = decodeURI(instanceLocation.slice(2));
    return `${place && `${place}: `}${keyword === 'false' ? 'This property is not allowed.' : head(error, 300)}`;
  });
  return lines.join(' ');
}

/** The validator looks for properties with `in`, which would find `constructor` on any ordinary object. */
function withoutPrototype(_key: string, value: unknown): unknown {
  return value && typeof value === 'object' && !Array.isArray(value) ? Object.setPrototypeOf(value, null) : value;
}
