import type { McpConfig } from '../../protocol/tools.js';

/** A shorter value may be an ordinary word of a result. */
const LEAST_LENGTH = 8;
const MOST_TOKENS = 50;
const CREDENTIAL = /auth|key|token|secret|pass|cookie|sig|credential|session/i;

/** The credentials that were sent to one server, kept so that nothing that it says can repeat them. */
export class Secrets {
  readonly #sent: { value: string; credential: boolean }[];
  readonly #tokens = new Set<string>();

  constructor({ url, headers = {} }: McpConfig) {
    const { password, searchParams } = new URL(url);
    this.#sent = [['password', password] as const, ...Object.entries(headers), ...searchParams].flatMap(
      ([name, given]) =>
        [String(given), String(given).replace(/^\w+ /, '')].map((value) => ({
          value,
          credential: CREDENTIAL.test(name),
        })),
    );
  }

  remember(token: string): void {
    this.#tokens.delete(token);
    this.#tokens.add(token);
    if (this.#tokens.size > MOST_TOKENS) this.#tokens.delete(this.#tokens.values().next().value!);
  }

  /** `text` without any of them, whether as they are, in JSON or in a URL. `strict` also takes out what only might be one. */
  scrub(text: string, strict = false): string {
    const tokens = Array.from(this.#tokens, (token) =>
      strict || token.length >= LEAST_LENGTH ? token : `Bearer ${token}`,
    );
    const others = this.#sent.flatMap(({ value, credential }) =>
      (value.length >= LEAST_LENGTH ? credential || strict : credential && strict && value) ? value : [],
    );
    return [...tokens, ...others]
      .sort((a, b) => b.length - a.length)
      .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())])
      .reduce((clean, secret) => clean.replaceAll(secret, '[secret]'), text);
  }

  /** Scrubs the strings of a JSON value, but not its keys. */
  scrubAll<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_key, each) => (typeof each === 'string' ? this.scrub(each) : each)) as T;
  }
}
