export { chatCompletions } from '../../model/openai.js';

declare module '../load.js' {
  interface Chunks {
    openai: typeof import('./openai.js');
  }
}
