import type { IncomingHttpHeaders } from 'node:http';
import { reject } from '../rejection.js';
import { BETAS } from './betas.js';

const CURRENT_VERSION = '2026-10-21';
const VERSIONS = ['2023-01-01', '2023-06-01', CURRENT_VERSION];

/** What the headers say about how to read the body. */
export interface Protocol {
  isCurrent: boolean;
  betas: string[];
}

/**
 * The version and betas that a request asks for. Throws a `Rejection` for a bad header. With no `apiKey`, any key
 * passes.
 */
export function checkHeaders(headers: IncomingHttpHeaders, apiKey?: string): Protocol {
  if (headers.origin && headers['anthropic-dangerous-direct-browser-access'] !== 'true')
    reject("CORS requests must set 'anthropic-dangerous-direct-browser-access' header", 401);
  if (apiKey != null) {
    const key = headers['x-api-key'] ?? headers.authorization?.match(/^Bearer (.*)/i)?.[1];
    if (key !== apiKey) reject(key ? 'invalid x-api-key' : 'x-api-key header is required', 401);
  }

  const version = String(headers['anthropic-version'] ?? reject('anthropic-version: header is required'));
  if (!VERSIONS.includes(version)) reject(`anthropic-version: "${version}" is not a valid version`);

  const betas = String(headers['anthropic-beta'] ?? '').match(/[^,\s]+/g) ?? [];
  const unknown = betas.filter((beta) => !BETAS.has(beta)).map((beta) => `\`${beta}\``);
  if (unknown.length)
    reject(
      `Unexpected value(s) ${unknown.join(', ')} for the \`anthropic-beta\` header. Please consult our documentation or try again without the header.`,
    );
  return { isCurrent: version === CURRENT_VERSION, betas };
}
