export { runJq } from '../../sandbox/guest/jq.js';
