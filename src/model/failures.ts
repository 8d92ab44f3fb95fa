import { AgentError, type ErrorCode } from '../protocol/errors.js';
import { head } from '../protocol/text.js';
import { transient } from './model.js';

/** An error that the endpoint sent. One that came inside a stream has no status. */
export interface Refusal {
  status?: number;
  message: string;
  type?: string | null;
  code?: string | null;
  headers?: Headers;
}

const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
};

/** Servers have no codes for these, and differ in the status that they give them. */
const OVERFLOW = /prompt is too long|exceeds? .{0,24}context|context.(length|size)/i;
const HISTORY = /thinking`? block|signature|\breasoning(_content|_details)?\b|\bmessages[.[]\d/i;
/** Matches a complaint about an image or a PDF. */
export const MEDIA = /\b(images?|pdf|multimodal|media)(\b|_)|content\[\]\.type|part type|invalid message format/i;

/** Names the cause and the remedy of an endpoint's error, and says whether to retry. `freshKeys`: each try gets a new key. */
export function explainRefusal(url: string, refusal: Refusal, freshKeys: boolean): AgentError {
  const { message, code, headers } = refusal;
  const status = refusal.status ?? STATUS_OF_TYPE[refusal.type ?? ''] ?? 500;
  const said = `${url} answered ${refusal.status ?? 'with an error'}: ${head(message.replace(/^\s*<[^]*/, (html) => html.replace(/<[^<>]*>|\s+/g, ' ').replace(/ +/g, ' ')).trim(), 400).replace(/\.$/, '')}.`;
  const told = headers?.get('x-should-retry');
  const fail = (code: ErrorCode, remedy: string, retry = false, times?: number) =>
    (refusal.status && told && !times ? told === 'true' : retry)
      ? transient(code, `${said} ${remedy}`, { times, afterMs: retryAfter(headers) })
      : new AgentError(code, `${said} ${remedy}`);

  if (status === 401 && /CORS/.test(message)) {
    return fail(
      'cors',
      'This key may not be used from a browser. Call through a relay on your server (model.baseURL).',
    );
  }
  if (status === 401 || status === 403) {
    const remedy =
      refusal.type && code !== 'unknown_caller'
        ? 'The API key is missing, wrong or not allowed. Check model.apiKey, or the key that your endpoint adds.'
        : 'The endpoint did not let this request in. Sign in again, or check model.apiKey and model.headers.';
    return fail('authentication', remedy, freshKeys && status === 401, 1);
  }
  if (status === 402 || code === 'enforced_spend_limit_reached' || code === 'insufficient_quota') {
    return new AgentError(
      'rate_limited',
      `${said} The account is out of credit or at its spend limit. Raise it, then retry.`,
    );
  }
  if (code === 'budget_exceeded') return new AgentError('rate_limited', said);
  if (status === 429) return fail('rate_limited', 'Too many requests. Wait a little, then retry.', true);
  if (status === 413)
    return fail('too_large', 'The request is over the body limit of the endpoint. Raise that limit to 32 MB.');
  const words = `${message} ${code ?? ''}`;
  if (OVERFLOW.test(words)) {
    return new AgentError(
      'context_overflow',
      `${said} The conversation is too large. Set model.contextWindow, or start a new thread.`,
    );
  }
  const invalid = status === 400 || status === 422;
  const unreadable = MEDIA.test(words) && (invalid || /support|missing data|failed to (load|process)/i.test(words));
  if ((unreadable || (invalid && HISTORY.test(words))) && !/^tools\b|schema|\beffort/i.test(message))
    return new AgentError('history_rejected', `${said} Start a new thread, or use another model.`);
  if (status === 408 || status === 409 || status >= 500) {
    return fail('overloaded', 'The service is busy or down. Wait a little, then retry.', true);
  }
  return fail(
    'request_rejected',
    status === 404 || status === 405
      ? 'Check that model.baseURL is a model endpoint, that model.provider fits it, and that model.id exists there.'
      : 'Check the model options and the schemas of the tools.',
  );
}

function retryAfter(headers?: Headers): number | undefined {
  const seconds = headers?.get('retry-after') ?? '';
  const ms =
    Number.parseFloat(headers?.get('retry-after-ms') ?? '') ||
    Number.parseFloat(seconds) * 1000 ||
    Date.parse(seconds) - Date.now();
  return ms > 0 ? ms : undefined;
}

/**
 * A browser fails a request in the same way whether the server is down or forbids this origin.
 * A request that needs no permission tells them apart. `known`: the endpoint has answered before.
 */
export async function explainNoAnswer(url: string, origin: string, known: boolean): Promise<AgentError> {
  if (!navigator.onLine) {
    return transient('unreachable', 'The browser is offline. Connect, then retry.', { afterMs: 60_000, offline: true });
  }
  const retry = known ? {} : { times: 2 };
  const probe = () =>
    fetch(url, { method: 'HEAD', mode: 'no-cors', credentials: 'omit', signal: AbortSignal.timeout(3000) });
  if (!known && new URL(url).origin !== origin && (await probe().catch(() => false))) {
    return transient(
      'cors',
      `${url} is up, but the browser blocked the request: its CORS headers do not allow ${origin}. Have it answer preflights with Access-Control-Allow-Origin and the requested Access-Control-Allow-Headers, or serve it from this origin.`,
      retry,
    );
  }
  return transient(
    'unreachable',
    `Could not reach ${url}. Check the connection, that model.baseURL is right and its server is running, and that the page's Content-Security-Policy allows it in connect-src.`,
    retry,
  );
}
