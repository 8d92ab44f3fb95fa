import { limitFieldOf, routeOf } from '../../model/routes.js';
import { memoryStore, toBudget, type Budget, type BudgetStore } from './budget.js';

/** Options of `createRelay`. */
export interface RelayOptions {
  /** The provider's key. Only a server of your own, at `baseURL`, may go without. */
  apiKey: string | undefined;
  /** Names the caller, say by their account's id, or gives nothing to refuse them. It must leave the body unread. */
  authorize: (request: Request) => Caller | Promise<Caller>;
  /** The one protocol that the relay serves. Default: `anthropic`. */
  provider?: 'anthropic' | 'openai';
  /** Default: the provider's own. */
  baseURL?: string;
  /** Added to each request to the provider. */
  headers?: Record<string, string>;
  /** The model ids that callers may ask for. Default: `claude-sonnet-5-6`; required with `openai`. */
  models?: string[];
  /** Origins besides the relay's own whose pages may call it. */
  origins?: string[];
  /** What each caller may use, or a function that gives it for a caller. */
  budget?: Partial<Budget> | ((caller: string) => Partial<Budget> | Promise<Partial<Budget>>);
  /** Where use is counted. Default: this process's memory. */
  store?: BudgetStore;
  /** Default: 32,000,000. */
  maxBodyBytes?: number;
  /** A request for more output tokens gets this many. Default: 32,000. */
  maxTokens?: number;
  /** How `openai` servers are told that limit. Default: `max_completion_tokens` for OpenAI itself, else `max_tokens`. */
  maxTokensField?: 'max_tokens' | 'max_completion_tokens';
  /** The types of the provider's own tools that callers may declare, such as `web_search_20260318`. Default: none. */
  serverTools?: string[];
  /** More top-level fields that a body may have. */
  fields?: string[];
  /** Hears of a failure of `authorize`, the store or the provider. Default: `console.error`. */
  onError?: (error: unknown) => void;
}

type Caller = string | number | null | undefined | false;

/** The options, checked, with their defaults. */
export type Settings = Required<Omit<RelayOptions, 'apiKey' | 'baseURL'>> & { apiKey?: string; url: URL };

const KEYS =
  `apiKey authorize provider baseURL headers models origins budget store maxBodyBytes maxTokens maxTokensField
  serverTools fields onError`.split(/\s+/);

function demand(condition: unknown, remedy: string): asserts condition {
  if (!condition) throw new TypeError(`createRelay: ${remedy}`);
}

/** Throws a `TypeError` for an option that would leave the relay open or useless. */
export function toSettings(options: RelayOptions): Settings {
  demand(typeof options?.authorize === 'function', 'give authorize, a function that names the caller of a request.');
  for (const key of Object.keys(options)) demand(KEYS.includes(key), `${key} is not among ${KEYS.join(', ')}.`);
  const { provider = 'anthropic', baseURL, maxBodyBytes = 32_000_000, maxTokens = 32_000 } = options;
  const { origins = [], serverTools = [], fields = [] } = options;
  const { models = provider === 'anthropic' ? ['claude-sonnet-5-6'] : [] } = options;
  const apiKey = options.apiKey?.trim() || undefined;
  demand(provider === 'anthropic' || provider === 'openai', 'provider must be "anthropic" or "openai".');
  demand(apiKey ?? baseURL, 'apiKey is empty. Check that the variable it comes from is set.');
  demand(/^[ -~]*$/.test(apiKey ?? ''), 'apiKey has characters that no key has.');
  demand(
    [models, origins, serverTools, fields].every(Array.isArray),
    'models, origins, serverTools and fields are arrays.',
  );
  demand(models.length, 'list the ids that callers may use in models.');
  demand(
    [maxBodyBytes, maxTokens].every((cap) => Number.isInteger(cap) && cap > 0),
    'maxBodyBytes and maxTokens must be positive whole numbers.',
  );
  for (const origin of origins)
    demand(/^[\w+-]+:\/\/[^*/]+\/?$/.test(origin), `${origin} is not an origin such as https://shop.example.`);

  const url = routeOf(provider, baseURL);
  return {
    authorize: options.authorize,
    provider,
    apiKey,
    url,
    headers: options.headers ?? {},
    models,
    origins: origins.map((origin) => origin.toLowerCase().replace(/\/$/, '')),
    budget: typeof options.budget === 'function' ? options.budget : toBudget(options.budget),
    store: options.store ?? memoryStore(),
    maxBodyBytes,
    maxTokens,
    maxTokensField: provider === 'openai' ? (options.maxTokensField ?? limitFieldOf(url)) : 'max_tokens',
    serverTools,
    fields,
    onError: options.onError ?? console.error,
  };
}
