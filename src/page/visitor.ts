import { AgentError } from '../protocol/errors.js';
import type { AgentKey, AgentPreferences } from './api.js';
import type { Connection } from './connection.js';

/** `agent.preferences`. Values are stored as JSON, so they come back as `JSON.parse` gives them. */
export function preferencesHandle(connection: Connection): AgentPreferences {
  return {
    async get(key) {
      const json = await connection.call((api) => api.preferences.get(key));
      return json === undefined ? json : JSON.parse(json);
    },
    async set(key, value) {
      const json = JSON.stringify(value);
      return connection.call((api) => api.preferences.set(key, json));
    },
  };
}

/** `agent.key`. A key that is not kept is also held by the connection, so that it outlasts a worker that dies. */
export function keyHandle(connection: Connection): AgentKey {
  async function set(key: string | undefined, keep = false): Promise<void> {
    await connection.call((api) => api.key.set(key, keep));
    connection.key = keep ? undefined : key;
  }
  return {
    status: () => connection.call((api) => api.key.status()),
    async set(key, { keep } = {}) {
      if (typeof key !== 'string' || !key.trim()) throw new AgentError('invalid_input', 'The key is empty.');
      return set(key.trim(), keep);
    },
    remove: () => set(undefined),
  };
}
