import type { ModelConfig } from '../protocol/config.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import { explainNoAnswer, explainRefusal, type Refusal } from './failures.js';
import { transient } from './model.js';

/** Where an adapter sends its requests, and what it means when one brings no whole reply. */
export class Endpoint {
  /** Without the query, which may hold a token, since errors quote it. */
  readonly url: string;
  readonly #search: string;
  readonly #config: ModelConfig;
  readonly #origin: string;
  #known = false;

  /** `origin` is the page's. */
  constructor({ origin: host, pathname, search }: URL, config: ModelConfig, origin: string) {
    this.url = host + pathname;
    this.#search = search;
    this.#config = config;
    this.#origin = origin;
  }

  async post(init?: RequestInit): Promise<Response> {
    const response = await fetch(this.url + this.#search, init);
    this.#known = true;
    return response;
  }

  /** The endpoint sent an error. The message never repeats `key`. */
  refused(refusal: Refusal, key?: string): AgentError {
    const message = key ? refusal.message.replaceAll(key, '[key]') : refusal.message;
    return explainRefusal(this.url, { ...refusal, message }, typeof this.#config.apiKey === 'function');
  }

  /** The request brought no response. */
  unanswered(): Promise<AgentError> {
    return explainNoAnswer(this.url, this.#origin, this.#known);
  }

  silent(): AgentError {
    return transient('bad_response', `${this.url} went silent. Retry, or raise model.timeoutMs if the model is slow.`);
  }

  /** A response of this content type ended without a whole reply. */
  cut(type: string | null): AgentError {
    if (type?.includes('event-stream')) {
      return transient(
        'bad_response',
        `The reply from ${this.url} broke off before its end. Check the connection, then retry.`,
      );
    }
    return transient(
      'bad_response',
      `${this.url} answered with ${type?.includes('html') ? 'an HTML page' : type}, not a stream of events. Check that model.baseURL is a model endpoint, and that no log-in page or fallback route catches it.`,
      { times: 1 },
    );
  }
}

/** The request could not even be put together. */
export function unsendable(error: unknown): AgentError {
  return new AgentError(
    'invalid_options',
    `The request could not be made (${messageOf(error)}). Check model.headers and model.extraBody.`,
  );
}
