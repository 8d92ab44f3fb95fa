export { openWork } from '../../skills/work.js';
