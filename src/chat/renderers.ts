import type { TemplateResult } from 'lit';
import type { ToolInput } from '../index.js';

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
