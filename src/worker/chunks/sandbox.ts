export { openSandbox } from '../../sandbox/sandbox.js';
