import { expose, transferHandlers } from 'comlink';
import { sleep } from '../protocol/async.js';
import { AgentError } from '../protocol/errors.js';
import { keepErrorCodes, PULSE_MS, VERSION, type WorkerApi } from '../protocol/rpc.js';
import { emit, unpack } from './page-link.js';
import { startServices } from './services.js';

const api: Partial<WorkerApi> = {
  emit,
  async pulse(name) {
    void navigator.locks?.request(name, { mode: 'shared' }, () => sleep(PULSE_MS * 2));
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
