import type { ChatFeature } from './features.js';
import type { Lazy } from './lazy.js';
import type { ToolRenderer } from './renderers.js';
import type { CoreStrings } from './strings.js';
import type { Visit } from './visit.js';

/** What every template draws with. It is replaced when any of it changes or a part loads, so that all is drawn anew. */
export interface View {
  strings: CoreStrings;
  has: (feature: ChatFeature) => boolean;
  renderers?: Record<string, ToolRenderer>;
  lazy: Lazy;
  visit: Visit;
}
