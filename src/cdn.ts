// What `deeptab.load()` imports: the package and the chat, with Lit bundled in.
import './chat/index.js';

export * from './index.js';
