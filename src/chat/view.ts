import type { TemplateResult } from 'lit';
import type { ToolInput } from '../index.js';
import type { ChatFeature } from './features.js';
import type { Lazy } from './lazy.js';
import type { CoreStrings } from './strings.js';
import type { Visit } from './visit.js';

/** A tool call, as a renderer gets it. */
export interface RenderedCall {
  callId: string;
  tool: string;
  input: ToolInput;
  /** Missing until the call has ended. */
  result?: { output: string; isError: boolean };
}

/** Draws a call in place of its usual line. A string is shown as text, and `undefined` keeps the usual line. */
export type ToolRenderer = (call: RenderedCall) => Node | TemplateResult | string | undefined;

/** What every template draws with. It is replaced when any of it changes or a part loads, so that all is drawn anew. */
export interface View {
  strings: CoreStrings;
  has: (feature: ChatFeature) => boolean;
  renderers?: Record<string, ToolRenderer>;
  lazy: Lazy;
  visit: Visit;
}
