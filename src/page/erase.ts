import { deleteDB } from 'idb';
import { abortable } from '../protocol/async.js';
import { AgentError, messageOf } from '../protocol/errors.js';

/** How long to wait for the other tabs to let go, which a frozen one does only when it wakes. */
const PATIENCE_MS = 30_000;

/** Erases a partition's database and its OPFS directory. It needs no worker, so it also erases data that none can open. */
export async function erase(partition: string): Promise<void> {
  async function both(): Promise<void> {
    await deleteDB(partition);
    const root = await navigator.storage?.getDirectory?.().catch(() => undefined);
    await root?.removeEntry(encodeURIComponent(partition), { recursive: true }).catch((error: Error) => {
      if (error.name !== 'NotFoundError') throw error;
    });
  }
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    // With the lock, no tab is writing a large file.
    await abortable(navigator.locks?.request(`${partition}:blobs`, { signal }, both) ?? both(), signal);
  } catch (error) {
    throw new AgentError(
      'storage_unavailable',
      `The stored data could not be erased (${messageOf(error)}). Close this site's other tabs, then try again.`,
    );
  }
}
