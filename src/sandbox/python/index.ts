import { encode } from '../../fs/bytes.js';
import type { Host, Runtime } from '../runtime.js';
import { openDistribution } from './distribution.js';
import { hashStore } from './downloads.js';
import { openEnvironments } from './environment.js';
import { openInterpreters } from './interpreters.js';
import { openLibrary } from './library.js';
import { pip } from './pip.js';
import { PYTHON_VERSION } from './release.js';
import { makeVenv, uv, type RunPython } from './uv.js';

/** The commands `python`, `pip`, `uv` and `uvx`. */
export function open(host: Host): Runtime {
  const store = hashStore(host.cache);
  const distribution = openDistribution(host, store);
  const interpreters = openInterpreters(host, distribution);
  const library = openLibrary(host, store, distribution);
  const installer = { library, environments: openEnvironments(host, library) };

  const python: RunPython = async (invocation, job, extra = []) => {
    const words = invocation.argv.slice(1).flatMap((word) => (/^-m./.test(word) ? ['-m', word.slice(2)] : word));
    const at = words.findIndex((word) => !/^-[^c]/.test(word));
    const module = words[at - 1] === '-m' && words[at];
    if (module === 'pip') return pip({ ...invocation, argv: words.slice(at) }, job, installer);
    if (module === 'venv') return makeVenv({ ...invocation, argv: words.slice(at) }, job);
    if (module === 'ensurepip') return 0;
    if (words[0] === '--version' || words[0] === '-V') {
      job.stdout(encode(`Python ${PYTHON_VERSION}\n`));
      return 0;
    }
    return interpreters.run(invocation, job, installer.environments.supplier(job, extra));
  };

  return {
    warm: interpreters.warm,
    run(invocation, job) {
      const [command] = invocation.argv;
      if (command === 'uv' || command === 'uvx') return uv(invocation, job, installer, python);
      return command?.startsWith('pip') ? pip(invocation, job, installer) : python(invocation, job);
    },
  };
}
