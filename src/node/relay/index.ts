import { deferred } from '../../protocol/async.js';
import { checkBody } from './body.js';
import { admit, toBudget } from './budget.js';
import { forward, PASSED_BACK } from './forward.js';
import { toSettings, type RelayOptions, type Settings } from './options.js';
import { Refusal } from './refusal.js';

export type { Budget, BudgetStore } from './budget.js';
export { toNodeListener } from './node.js';
export type { RelayOptions } from './options.js';

/** Answers a request of deeptab's model client. It never rejects. The other arguments are those that Workers pass. */
export type Relay = (request: Request, env?: unknown, lifetime?: Lifetime) => Promise<Response>;

/** Keeps the handler alive after its caller has left. */
interface Lifetime {
  waitUntil?(work: Promise<unknown>): void;
}

const ROUTES = { anthropic: '/v1/messages', openai: '/chat/completions' };

/** Makes a handler that adds the site's key to the model requests of callers whom it knows, within their budgets. */
export function createRelay(options: RelayOptions): Relay {
  const settings = toSettings(options);
  return async (request, _, lifetime) => {
    const origin = request.headers.get('origin');
    const isListed = origin !== null && settings.origins.includes(origin);
    const response = await answer(request, settings, isListed, lifetime).catch((error: unknown) => {
      if (error instanceof Refusal) return error.toResponse();
      if (!request.signal.aborted) settings.onError(error);
      return new Refusal(500, 'The relay failed. Its log says why.').toResponse();
    });
    const { headers } = response;
    headers.set('cache-control', 'no-store, no-transform');
    headers.set('vary', 'origin');
    if (isListed) {
      headers.set('access-control-allow-origin', origin);
      headers.set('access-control-expose-headers', PASSED_BACK.join(', '));
    }
    return response;
  };
}

async function answer(request: Request, settings: Settings, isListed: boolean, lifetime?: Lifetime): Promise<Response> {
  const { method, headers } = request;
  const url = new URL(request.url);
  const origin = headers.get('origin') ?? url.origin;
  // Behind a proxy, the request's URL is not the one that the browser used.
  if (!isListed && origin !== url.origin && headers.get('sec-fetch-site') !== 'same-origin')
    throw new Refusal(403, "This page's origin is not among the relay's origins.");
  if (method === 'OPTIONS') return preflight(headers);
  const route = ROUTES[settings.provider];
  if (!url.pathname.endsWith(route)) throw new Refusal(404, `This relay serves only ${route}.`);
  if (method !== 'POST') throw new Refusal(405, 'This relay takes only POST.', { allow: 'POST' });

  const caller: unknown = await settings.authorize(request);
  if (!caller && caller !== 0) throw new Refusal(401, 'The site does not know who you are.', {}, 'unknown_caller');
  if (typeof caller !== 'string' && typeof caller !== 'number')
    throw new TypeError("createRelay: authorize must give the caller's id, so that each has a budget of their own.");

  const body = await checkBody(request, settings);
  const id = String(caller);
  const budget = toBudget(typeof settings.budget === 'function' ? await settings.budget(id) : settings.budget);
  const charge = await admit(settings.store, id, budget, body.inputBound + body.outputBound);
  const charged = deferred();
  lifetime?.waitUntil?.(charged.promise);
  return forward(request, body, settings, (tokens) => charge(tokens).finally(charged.resolve));
}

function preflight(asked: Headers): Response {
  const headers = {
    'access-control-allow-methods': 'POST',
    'access-control-allow-headers': asked.get('access-control-request-headers') ?? '',
    'access-control-max-age': '7200',
  };
  return new Response(null, { status: 204, headers });
}
