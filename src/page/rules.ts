import type { Config, Permission, ToolCall } from '../protocol/config.js';
import type { ToolInput } from '../protocol/content.js';
import { absolute, invalid, onlyKeys } from './invalid.js';

/** `true` asks, `false` waives the default prompt, and a function decides from the input. One that throws denies the call. */
export type InterruptRule = boolean | { decide(input: ToolInput): boolean | Promise<boolean> }['decide'];

/** The one network policy, for `fetch_url` and scripts. */
export interface NetworkOptions {
  /** Origins (`https://docs.example`, `https://*.example`), URL prefixes, or `*` for all. Any other asks first. */
  allow?: string[];
  /** The URL of the site's proxy, for hosts without CORS and for redirects. `docs/network.md` says what it must do. */
  proxy?: string;
}

/** Resolves the URLs against the page, keeping wildcards. Throws `invalid_options` for a host with no scheme. */
export function toNetwork({ allow = [], proxy }: NetworkOptions = {}): Config['network'] {
  if (!Array.isArray(allow) || !allow.every((entry) => /^(\*$|\/|https?:\/\/)/i.test(entry))) {
    throw invalid('network.allow must list origins or URLs with their scheme, such as "https://docs.example".');
  }
  return {
    allow: allow.map((entry) => (entry === '*' ? entry : absolute(entry, 'network.allow').replace('//%2A.', '//*.'))),
    proxy: proxy && absolute(proxy, 'network.proxy'),
  };
}

type Hook<Call, Change> = (call: Call) => Change | void | Promise<Change | void>;

/** They run on the page for every call, at every depth. */
export interface Hooks {
  /** After validation and before approval. It may replace the input or deny the call. One that throws denies it. */
  beforeTool?: Hook<ToolCall, { input?: ToolInput; deny?: string }>;
  /** Before the result is stored or sent. It may replace the output. One that throws withholds it. */
  afterTool?: Hook<ToolCall & { output: string; isError: boolean }, { output?: string }>;
}

/** Wraps the hooks so that only the fields that count reach the worker. An output that is not text becomes JSON. */
export function toHooks(hooks: Hooks = {}): Config['hooks'] {
  onlyKeys(hooks, 'hooks', 'beforeTool afterTool');
  const { beforeTool, afterTool } = hooks;
  return {
    beforeTool:
      beforeTool &&
      (async (call) => {
        const { input, deny } = (await beforeTool(call)) ?? {};
        return { input, deny };
      }),
    afterTool:
      afterTool &&
      (async (call) => {
        const { output } = (await afterTool(call)) ?? {};
        return { output: output === undefined || typeof output === 'string' ? output : JSON.stringify(output) };
      }),
  };
}

/**
 * A function's answer counts by its truth. Throws `invalid_options` for a rule of any other type than those allowed.
 */
export function toInterrupt(name: string, rule: InterruptRule): Config['interruptOn'][string] {
  if (typeof rule === 'function') return async (input) => !!(await rule(input));
  if (typeof rule === 'boolean' || rule === undefined) return rule;
  throw invalid(`interruptOn.${name} must be true, false or a function.`);
}

/** A rule with a slip in it would protect nothing, so it is refused. */
export function toPermissions(rules: Permission[] = []): Permission[] {
  for (const [index, { operations, paths, mode = 'allow' }] of rules.entries()) {
    const all = (list: unknown, form: RegExp) =>
      Array.isArray(list) && list.length && list.every((item) => form.test(item));
    if (!all(operations, /^(read|write)$/) || !all(paths, /^(\/|\*\*\/)/) || !all([mode], /^(allow|ask|deny)$/)) {
      throw invalid(
        `permissions[${index}] needs operations from "read" and "write", paths that start with / or **/, and a mode of "allow", "ask" or "deny".`,
      );
    }
  }
  return rules;
}
