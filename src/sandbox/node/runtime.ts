import type { Guest, Host, Runtime } from '../runtime.js';

/** `node`. Each run has a guest of its own, and the next one starts up meanwhile. */
export function open(host: Host): Runtime {
  let spare: Guest | undefined;
  const ready = () => (spare?.alive ? spare : (spare = host.spawn('guest-node')));
  return {
    warm: async () => ready(),
    run(invocation, job) {
      const guest = ready();
      spare = undefined;
      const running = guest.run(invocation, job);
      ready();
      return running;
    },
  };
}
