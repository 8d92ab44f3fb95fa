import type { Context } from '../context.js';

/** A small Linux machine, the same for every visitor. */
export function createOs({ process }: Context) {
  const homedir = () => process.env.HOME ?? '/workspace';
  return {
    EOL: '\n',
    devNull: '/dev/null',
    constants: { signals: { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGKILL: 9, SIGTERM: 15 }, errno: {} },
    platform: () => process.platform,
    arch: () => process.arch,
    machine: () => 'x86_64',
    type: () => 'Linux',
    release: () => '6.0.0',
    endianness: () => 'LE',
    hostname: () => 'sandbox',
    homedir,
    tmpdir: () => process.env.TMPDIR?.replace(/(?<=.)\/$/, '') || '/tmp',
    userInfo: () => ({
      uid: 1000,
      gid: 1000,
      username: process.env.USER ?? 'user',
      homedir: homedir(),
      shell: '/bin/bash',
    }),
    availableParallelism: () => 1,
    cpus: () => [{ model: 'sandbox', speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
    totalmem: () => 2 ** 31,
    freemem: () => 2 ** 30,
    loadavg: () => [0, 0, 0],
    uptime: () => process.uptime(),
    networkInterfaces: () => ({}),
  };
}
