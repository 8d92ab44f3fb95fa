import type { AgentEvent } from '../protocol/events.js';
import type { SkillInstall } from '../protocol/skills.js';
import { DeeptabChat } from './chat.js';

export { DeeptabChat };
export type { ChatFeature } from './features.js';
export type { ChatStrings } from './strings.js';

declare global {
  interface HTMLElementTagNameMap {
    'deeptab-chat': DeeptabChat;
  }
  interface HTMLElementEventMap {
    'deeptab-event': CustomEvent<AgentEvent>;
    'deeptab-skills': CustomEvent<SkillInstall>;
  }
}

// A page may load two copies. In Node, Lit supplies the registry.
if (!customElements.get('deeptab-chat')) customElements.define('deeptab-chat', DeeptabChat);
