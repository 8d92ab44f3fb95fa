import sources from 'asset:sources';
import { AgentError, messageOf } from '../protocol/errors.js';
import { trusted } from '../protocol/trusted.js';

/** The built text of the worker or of one of its chunks, which is downloaded on first need. */
export async function sourceOf(name: string): Promise<string> {
  const { default: text } = await sources[name]!().catch((error: unknown) => {
    // Firefox remembers a failed import by its address, which only the message gives. Bundlers' own loaders try again.
    const [url] = (error instanceof TypeError && error.message.match(/https?:\S+\.js$/)) || [];
    if (!url) throw error;
    return import(/* @vite-ignore */ /* webpackIgnore: true */ `${url}?${Date.now()}`) as Promise<{ default: string }>;
  });
  return text;
}

/** Starts the worker from the site's own copy of `dist/` if it has one, else from a blob, which works from any origin. */
export async function startWorker(assets: string | undefined): Promise<Worker> {
  const source = assets
    ? ''
    : await sourceOf('worker').catch((error) => {
        throw new AgentError(
          'unreachable',
          `deeptab's worker could not be downloaded (${messageOf(error)}). Check the connection, then reload.`,
        );
      });
  const url = assets
    ? `${assets}assets/worker.js`
    : URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  try {
    return new Worker(trusted(url), { name: 'deeptab' });
  } catch (error) {
    throw workerBlocked(assets, messageOf(error));
  } finally {
    URL.revokeObjectURL(url);
  }
}

/** A `worker_blocked` error whose remedy fits the way that the worker was loaded. `detail` is what the browser said. */
export function workerBlocked(assets: string | undefined, detail?: string): AgentError {
  const remedy = assets
    ? `Check that ${assets} is on this page's origin and holds a copy of deeptab's dist folder, and that the Content-Security-Policy allows worker-src 'self'.`
    : "The page's Content-Security-Policy must allow blob: in worker-src and script-src. Or host a copy of deeptab's dist folder on this origin and set the assets option (data-assets) to its URL.";
  const types = detail && /trusted/i.test(detail) ? ' Under Trusted Types, allow the policy named deeptab.' : '';
  return new AgentError(
    'worker_blocked',
    `The browser blocked deeptab's worker${detail ? ` (${detail})` : ''}. ${remedy}${types}`,
  );
}
