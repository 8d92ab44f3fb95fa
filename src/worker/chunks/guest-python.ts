export { program } from '../../sandbox/guest/python/index.js';
