import type { McpConfig } from '../../protocol/tools.js';

/** Shorter values, such as a header's "1", are ordinary words of a result. */
const LEAST_LENGTH = 8;
const MOST_TOKENS = 50;

/** The credentials that were sent to one server, kept so that nothing that it says can repeat them. */
export class Secrets {
  readonly #fixed: string[];
  readonly #tokens = new Set<string>();

  constructor({ url, headers = {} }: McpConfig) {
    const { password, searchParams } = new URL(url);
    const named = [...Object.entries(headers), ...searchParams].filter(
      ([name]) => !/^(accept|content-|x-(client|tenant|org|project|workspace))|version$/i.test(name),
    );
    const values = named.flatMap(([, value]) => [String(value), String(value).replace(/^\w+ /, '')]);
    this.#fixed = [password, ...values].filter((value) => value.length >= LEAST_LENGTH);
  }

  remember(token: string): void {
    this.#tokens.delete(token);
    this.#tokens.add(token);
    if (this.#tokens.size > MOST_TOKENS) this.#tokens.delete(this.#tokens.values().next().value!);
  }

  /** `text` without any of them, whether as they are, in JSON or in a URL. */
  scrub(text: string): string {
    return [...this.#tokens, ...this.#fixed]
      .sort((a, b) => b.length - a.length)
      .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())])
      .reduce((clean, secret) => clean.replaceAll(secret, '[secret]'), text);
  }

  /** Scrubs the strings of a JSON value, but not its keys. */
  scrubAll<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_key, each) => (typeof each === 'string' ? this.scrub(each) : each)) as T;
  }
}
