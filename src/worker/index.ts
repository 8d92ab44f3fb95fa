import { expose, transferHandlers } from 'comlink';
import { AgentError } from '../protocol/errors.js';
import { keepErrorCodes, VERSION, type WorkerApi } from '../protocol/rpc.js';
import { emit, unpack } from './page-link.js';
import { startServices } from './services.js';

let release: (() => void) | undefined;

const api: Partial<WorkerApi> = {
  emit,
  hold(name) {
    release?.();
    return new Promise((taken) => {
      if (!name || !navigator.locks) return taken();
      void navigator.locks.request(name, () => (taken(), new Promise<void>((resolve) => (release = resolve))));
    });
  },
  async start(config, version, key) {
    if (version !== VERSION) {
      throw new AgentError(
        'worker_failed',
        `The page has deeptab ${version}, but the assets folder has ${VERSION}. Copy dist there again.`,
      );
    }
    Object.assign(api, await startServices(unpack(config), key));
  },
};

keepErrorCodes(transferHandlers);
expose(api);
