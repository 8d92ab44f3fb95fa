import { decode, encode } from '../fs/bytes.js';
import type { ModelConfig } from '../protocol/config.js';
import type { Services } from '../protocol/rpc.js';
import type { Storage } from './files.js';

/** Any text as one name in a volume. */
const pathOf = (key: string) => `/${encodeURIComponent(JSON.stringify(key))}`;

/** A key is for one endpoint, and goes to no other. */
const endpointOf = ({ provider = 'anthropic', baseURL = '' }: ModelConfig) => pathOf(`${provider} ${baseURL}`);

function texts({ volume }: Storage, name: string) {
  const store = volume(name);
  return {
    get: (path: string) => store.read(path).then((bytes) => bytes && decode(bytes)),
    set: (path: string, text?: string) => store.write([{ path, data: text === undefined ? null : encode(text) }]),
  };
}

/** What is behind `agent.preferences`. */
export function preferencesApi(storage: Storage): Services['preferences'] {
  const { get, set } = texts(storage, 'preferences');
  return { get: (key) => get(pathOf(key)), set: (key, json) => set(pathOf(key), json) };
}

/** The visitor's own key: what is behind `agent.key`, and `supply`, which gives it to the models that it is for. */
export async function openKey(storage: Storage, main: ModelConfig, own?: string) {
  const { get, set } = texts(storage, 'keys');
  const endpoint = endpointOf(main);
  let kept = await get(endpoint);
  storage.watch(async (volume) => volume === 'keys' && (kept = await get(endpoint)));
  const api: Services['key'] = {
    async status() {
      if (main.apiKey || main.respond) return 'unneeded';
      return own ? 'set' : kept ? 'kept' : main.baseURL ? 'unneeded' : 'missing';
    },
    async set(key, keep) {
      await set(endpoint, keep ? key : undefined);
      [own, kept] = keep ? [undefined, key] : [key, undefined];
    },
  };
  const supply = (model: ModelConfig): ModelConfig =>
    model.apiKey || endpointOf(model) !== endpoint
      ? model
      : Object.defineProperty({ ...model }, 'apiKey', { enumerable: true, get: () => own ?? kept });
  return { api, supply };
}
