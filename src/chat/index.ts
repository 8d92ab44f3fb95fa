import type { AgentEvent, SkillInstall } from '../index.js';
import { DeeptabChat } from './chat.js';

export { DeeptabChat };
export type { ChatFeature } from './features.js';
export type { ChatStrings } from './strings.js';
export type { RenderedCall, ToolRenderer } from './renderers.js';

declare global {
  interface HTMLElementTagNameMap {
    'deeptab-chat': DeeptabChat;
  }
  interface HTMLElementEventMap {
    'deeptab-event': CustomEvent<AgentEvent>;
    'deeptab-skills': CustomEvent<SkillInstall>;
    'deeptab-thread': CustomEvent<{ id: string }>;
    'deeptab-toggle': CustomEvent<{ open: boolean }>;
  }
}

// A page may load two copies. In Node, Lit supplies the registry.
if (!customElements.get('deeptab-chat')) customElements.define('deeptab-chat', DeeptabChat);
