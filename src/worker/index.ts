import { expose, transferHandlers } from 'comlink';
import { AgentError } from '../protocol/errors.js';
import { keepErrorCodes, VERSION, type WorkerApi } from '../protocol/rpc.js';
import { emit, unpack } from './page-link.js';
import { startServices } from './services.js';

const api: Partial<WorkerApi> = {
  emit,
  async start(config, version) {
    if (version !== VERSION) {
      throw new AgentError(
        'worker_failed',
        `The page has deeptab ${version}, but the assets folder has ${VERSION}. Copy dist there again.`,
      );
    }
    Object.assign(api, await startServices(unpack(config)));
  },
};

keepErrorCodes(transferHandlers);
expose(api);
