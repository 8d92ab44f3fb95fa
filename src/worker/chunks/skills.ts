export { openWork } from '../../skills/work.js';

declare module '../load.js' {
  interface Chunks {
    skills: typeof import('./skills.js');
  }
}
