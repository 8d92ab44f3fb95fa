import { AgentError } from '../protocol/errors.js';

export function invalid(fault: string): AgentError {
  return new AgentError('invalid_options', fault);
}

/** A blob worker has no base URL, so URLs are resolved here. */
export function absolute(url: string | URL, option: string): string {
  try {
    return new URL(url, globalThis.document?.baseURI ?? 'http://localhost').href;
  } catch {
    throw invalid(`${option} is not a URL: ${String(url)}`);
  }
}
