import type { ChunkName } from '../protocol/chunks.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import { page } from './page-link.js';

/** What each lazy chunk exports. Those of guests are never loaded here. */
interface Chunks {
  upkeep: typeof import('./chunks/upkeep.js');
  backends: typeof import('./chunks/backends.js');
  validator: typeof import('./chunks/validator.js');
  'web-page': typeof import('./chunks/web-page.js');
  sandbox: typeof import('./chunks/sandbox.js');
  regex: typeof import('./chunks/regex.js');
  skills: typeof import('./chunks/skills.js');
  archives: typeof import('./chunks/archives.js');
  'skill-search': typeof import('./chunks/skill-search.js');
  'remote-text': typeof import('./chunks/remote-text.js');
}

export type Load = <Name extends keyof Chunks>(name: Name) => Promise<Chunks[Name]>;

/** Loads chunks from the site's own copy of `dist/` if it has one. Otherwise the page fetches their text. */
export function chunkLoader(assets: string | undefined): Load {
  const loading = new Map<ChunkName, Promise<unknown>>();

  async function fetchChunk(name: ChunkName): Promise<unknown> {
    try {
      const url = assets
        ? `${assets}assets/${name}.js`
        : URL.createObjectURL(new Blob([await page.chunk(name)], { type: 'text/javascript' }));
      return await import(/* @vite-ignore */ url);
    } catch (error) {
      loading.delete(name);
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
