import { AgentError } from '../protocol/errors.js';

/** An `invalid_options` error. `fault` is the whole message, so it must name the option and the remedy. */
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

/** A misspelt option would be ignored, and with it what it was meant to protect. `known` is split at spaces. */
export function onlyKeys(options: object, what: string, known: string): void {
  const unknown = Object.keys(options).find((key) => !known.split(' ').includes(key));
  if (unknown) throw invalid(`${what} has no option ${unknown}. It takes: ${known}.`);
}
