// Installs the peers, unless they are there at the versions that package.json pins.
import { execSync, spawnSync } from 'node:child_process';

const cwd = import.meta.dirname;
if (spawnSync('npm ls', { cwd, shell: true }).status !== 0)
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { cwd, stdio: 'inherit' });
