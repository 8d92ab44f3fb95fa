export { open } from '../../sandbox/node/runtime.js';
