export { program } from '../../sandbox/guest/shell/program.js';
