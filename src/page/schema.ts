import type { JsonSchema } from '../protocol/content.js';
import { AgentError, messageOf } from '../protocol/errors.js';

type Verdict<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | {
      readonly issues: readonly {
        readonly message: string;
        readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
      }[];
    };

/** A Standard Schema that can also give its JSON Schema, as those of Zod 4 and ArkType do. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
    readonly jsonSchema?: {
      readonly input: (options: { readonly target: 'draft-2020-12' }) => Record<string, unknown>;
    };
    readonly types?: { readonly output: Output } | undefined;
  };
}

/** The shape of a tool's input or of an answer: JSON Schema, or a Standard Schema such as Zod's. */
export type Schema = JsonSchema | StandardSchema;

/** The type of the values that a schema accepts. */
export type Infer<S> = S extends StandardSchema<infer Output> ? Output : FromJson<S>;

type FromJson<S> = S extends { const: infer Value }
  ? Value
  : S extends { enum: readonly (infer Value)[] }
    ? Value
    : S extends { anyOf: readonly (infer Option)[] } | { oneOf: readonly (infer Option)[] }
      ? FromJson<Option>
      : S extends { type: infer Type }
        ? FromType<S, Type extends readonly (infer Each)[] ? Each : Type>
        : unknown;

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type FromType<S, Type> = Type extends keyof Scalars
  ? Scalars[Type]
  : Type extends 'array'
    ? (S extends { items: infer Item } ? FromJson<Item> : unknown)[]
    : Type extends 'object'
      ? S extends { properties: infer Properties }
        ? FromProperties<Properties, S extends { required: readonly (infer Name)[] } ? Name : never>
        : Record<string, unknown>
      : unknown;

type FromProperties<P, Required> = { -readonly [K in keyof P as K extends Required ? K : never]: FromJson<P[K]> } & {
  -readonly [K in keyof P as K extends Required ? never : K]?: FromJson<P[K]>;
};

/** A schema of either kind, ready for use. */
interface Compiled {
  json: JsonSchema;
  /** What a Standard Schema finds wrong. A JSON Schema is checked in the worker. */
  check?: (value: unknown) => Promise<string | undefined>;
  /** Applies a Standard Schema's defaults and transforms to a valid value. */
  parse: (value: unknown) => Promise<unknown>;
}

/** `what` names the schema in errors. */
export function compileSchema(schema: Schema, what: string): Compiled {
  const standard = (schema as Partial<StandardSchema> | undefined)?.['~standard'];
  let json: JsonSchema;
  try {
    if (standard && !standard.jsonSchema) throw new Error('it cannot give a JSON Schema');
    const { $schema: _, ...rest } = JSON.parse(
      JSON.stringify(standard?.jsonSchema?.input({ target: 'draft-2020-12' }) ?? schema),
    ) as JsonSchema;
    json = rest;
  } catch (error) {
    throw new AgentError(
      'invalid_options',
      `${what} is not usable: ${messageOf(error)}. Give a JSON Schema, or a Standard Schema that converts to one, such as Zod 4's.`,
    );
  }
  if (!standard) return { json, parse: async (value) => value };

  const describe = ({ issues }: Verdict<unknown>) =>
    issues
      ?.map(({ path = [], message }) =>
        [...path.map((step) => String(typeof step === 'object' ? step.key : step)), message].join(': '),
      )
      .join('; ');
  return {
    json,
    check: async (value) => describe(await standard.validate(value)),
    async parse(value) {
      const verdict = await standard.validate(value);
      if (verdict.issues)
        throw new AgentError('invalid_output', `The value does not fit ${what}: ${describe(verdict)}`);
      return verdict.value;
    },
  };
}
