export { open } from '../../sandbox/python/index.js';
