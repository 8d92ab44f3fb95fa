import type { ToolInput } from '../protocol/content.js';

/** `JSON.stringify`, with each lone surrogate replaced, since one makes the service reject the whole request. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  return json.includes('\\ud')
    ? json.replace(/\\(?:ud\w{3}|.)/g, (escape) => (escape.length > 2 ? '\ufffd' : escape))
    : json;
}

/** A request's body, from its other fields and the JSON of each message. */
export function withMessages(settings: object, messages: string[]): string {
  return `${toJson(settings).slice(0, -1)},"messages":[${messages.join()}]}`;
}

/** Makes a serialiser that works once for each object, so that a step costs only what it adds to the history. */
export function once<T extends object>(serialise: (value: T) => string): (value: T) => string {
  const known = new WeakMap<T, string>();
  return (value) => {
    if (!known.has(value)) known.set(value, serialise(value));
    return known.get(value)!;
  };
}

/** A call's streamed input, or undefined unless it is a whole JSON object. */
export function parseInput(json: string): ToolInput | undefined {
  try {
    const input: unknown = JSON.parse(json);
    return input && typeof input === 'object' && !Array.isArray(input) ? (input as ToolInput) : undefined;
  } catch {
    return undefined;
  }
}
