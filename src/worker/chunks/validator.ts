export { findFault } from '../../agent/validate.js';
