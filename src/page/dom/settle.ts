/** The page has settled when it has not changed for this long, or at the latest after `MOST_MS`. */
const QUIET_MS = 100;
const MOST_MS = 1000;
/** How long a navigation has to replace the page. A download, or an answer with no content, never does. */
const LEAVING_MS = 8000;

/**
 * Acts, and waits until the page has taken it in. Gives whether a navigation began and is not over.
 * One that replaces the page ends the wait with it, so the agent never goes on with the page that it is leaving.
 */
export async function settle(act: () => void): Promise<boolean> {
  const over = new AbortController();
  const began = performance.now();
  let changed = began;
  let leaving = false;
  const changes = new MutationObserver(() => (changed = performance.now()));
  changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  addEventListener('beforeunload', () => (leaving = true), over);
  try {
    act();
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, QUIET_MS / 2));
      const now = performance.now();
      if (leaving ? now - began > LEAVING_MS : now - changed > QUIET_MS || now - began > MOST_MS) return leaving;
    }
  } finally {
    changes.disconnect();
    over.abort();
  }
}
