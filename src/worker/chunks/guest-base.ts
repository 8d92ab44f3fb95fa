export { serve } from '../../sandbox/guest/serve.js';
