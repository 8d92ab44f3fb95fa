import type { ModelConfig } from '../protocol/config.js';
import { AgentError, messageOf } from '../protocol/errors.js';

/** The key for one request, or undefined where the endpoint adds its own. No message here repeats it. */
export async function resolveKey({ apiKey, baseURL }: ModelConfig, signal: AbortSignal): Promise<string | undefined> {
  let key: unknown = apiKey;
  try {
    if (typeof apiKey === 'function') key = await apiKey(undefined, { signal });
  } catch (error) {
    signal.throwIfAborted();
    throw new AgentError(
      'authentication',
      `The model.apiKey function failed (${messageOf(error)}). Sign in again, then retry.`,
    );
  }
  if (!key) {
    if (baseURL) return undefined;
    throw new AgentError(
      'authentication',
      'There is no model to call. Set model.baseURL to your endpoint, or give model.apiKey.',
    );
  }
  if (typeof key === 'string' && /^[ -~]+$/.test(key.trim())) return key.trim();
  throw new AgentError(
    'authentication',
    'The API key has characters that no key has. Copy it again, with nothing around it.',
  );
}
