import { AgentError, messageOf } from '../protocol/errors.js';
import { page } from './page-link.js';

/** What each lazy chunk exports. Its file in `chunks/` adds it here. Those of guests are never loaded in this worker. */
export interface Chunks {}

/** Gives a chunk's exports, loading it once. A failure rejects with `worker_blocked`, and is not kept here. */
export type Load = <Name extends keyof Chunks>(name: Name) => Promise<Chunks[Name]>;

/** Loads chunks from the site's own copy of `dist/` if it has one. Otherwise the page fetches their text. */
export function chunkLoader(assets: string | undefined): Load {
  const loading = new Map<string, Promise<unknown>>();
  /** Firefox remembers a failed import by its address, so each new try needs another. */
  let failures = 0;

  async function fetchChunk(name: string): Promise<unknown> {
    try {
      const url = assets
        ? `${assets}assets/${name}.js${failures ? `?${failures}` : ''}`
        : URL.createObjectURL(new Blob([await page.chunk(name)], { type: 'text/javascript' }));
      return await import(/* @vite-ignore */ url);
    } catch (error) {
      loading.delete(name);
      failures++;
      throw new AgentError(
        'worker_blocked',
        `A part of deeptab (${name}) did not load: ${messageOf(error)}. Check the connection. If the page has a Content-Security-Policy, allow blob: in script-src and worker-src, or host a copy of deeptab's dist folder and set the assets option.`,
      );
    }
  }

  return (name) => {
    if (!loading.has(name)) loading.set(name, fetchChunk(name));
    return loading.get(name) as Promise<Chunks[typeof name]>;
  };
}
