import type { Backend } from '../fs/backend.js';
import { decode } from '../fs/bytes.js';
import { messageOf } from '../protocol/errors.js';
import { download, type Site } from './download.js';
import { cacheOf, diagnose, FRESH_MS, GRACE_MS, RETRY_MS, within } from './entry.js';

/** The text at a URL: the cached one while a newer is fetched, and undefined while there is neither. */
export function remoteText(url: string, setup: Site & { cache: Backend }): () => Promise<string | undefined> {
  const path = `${cacheOf({ url })}-memory`;
  let text: string | undefined;
  let due = 0;
  let first: Promise<unknown> | undefined;

  async function refresh(): Promise<void> {
    due = Date.now() + FRESH_MS;
    try {
      const { bytes } = await download(url, setup, 'skillMdBytes');
      if (text === decode(bytes)) return;
      text = decode(bytes);
      await setup.cache.write([{ path, data: bytes }]);
    } catch (thrown) {
      if (diagnose(thrown, url).code === 'unreachable') due = Date.now() + RETRY_MS;
      console.warn(`deeptab: memory: ${messageOf(thrown)}`);
    }
  }

  return async () => {
    await (first ??= setup.cache.read(path).then(async (cached) => {
      text = cached && decode(cached);
      const fetched = refresh();
      if (!cached) await within(GRACE_MS, fetched);
    }));
    if (Date.now() > due) void refresh();
    return text;
  };
}
