import { reject } from './rejection.js';
import type { SimulatorOptions } from './types.js';

/** What one model accepts. */
export interface Model {
  window: number;
  maxTokens: number;
  /** The most images, and the most PDF pages, in a request. */
  maxMedia: number;
  /** The shortest prefix that is cached, in tokens. */
  minCached: number;
  thinking: string[];
  /** A thinking type that is accepted only at effort `high` or lower. */
  lowEffortOnly?: string;
  efforts: string[];
  /** Thinking blocks are bound to the history before them. */
  binds: boolean;
  /** Thinking text is left out unless `thinking.display` asks for it. */
  hidesThinking: boolean;
  forcedTools: boolean;
  systemMessages: boolean;
  prefill: boolean;
}

const LATEST: Model = {
  window: 1_000_000,
  maxTokens: 128_000,
  maxMedia: 600,
  minCached: 512,
  thinking: ['adaptive'],
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  binds: true,
  hidesThinking: true,
  forcedTools: false,
  systemMessages: true,
  prefill: false,
};
const V5: Model = { ...LATEST, binds: false, forcedTools: true };
const V4_8: Model = { ...V5, thinking: ['adaptive', 'disabled'], minCached: 1024 };
const V4_6: Model = {
  ...V4_8,
  thinking: ['adaptive', 'enabled', 'disabled'],
  efforts: ['low', 'medium', 'high', 'max'],
  hidesThinking: false,
  systemMessages: false,
};
const V4_5: Model = {
  ...V4_6,
  window: 200_000,
  maxTokens: 64_000,
  maxMedia: 100,
  minCached: 4096,
  thinking: ['enabled', 'disabled'],
  efforts: ['low', 'medium', 'high'],
  prefill: true,
};
const HAIKU_4_5: Model = { ...V4_5, efforts: [] };

const MODELS = new Map<string, Model>([
  ['claude-opus-5-6', LATEST],
  ['claude-opus-5-5', LATEST],
  ['claude-sonnet-5-6', LATEST],
  ['claude-sonnet-5-5', { ...LATEST, thinking: ['adaptive', 'between_tools'], lowEffortOnly: 'between_tools' }],
  ['claude-haiku-5-5', { ...LATEST, thinking: V4_8.thinking, lowEffortOnly: 'disabled', forcedTools: true }],
  ['claude-fable-5-2', LATEST],
  ['claude-fable-5-1', LATEST],
  ['claude-fable-5', V5],
  ['claude-mythos-5-2', LATEST],
  ['claude-mythos-5-1', LATEST],
  ['claude-mythos-5', V5],
  ['claude-opus-5', { ...V5, thinking: V4_8.thinking, lowEffortOnly: 'disabled' }],
  ['claude-sonnet-5', V4_8],
  ['claude-opus-4-8', V4_8],
  ['claude-opus-4-7', { ...V4_8, minCached: 2048, systemMessages: false }],
  ['claude-opus-4-6', { ...V4_6, minCached: 4096 }],
  ['claude-sonnet-4-6', V4_6],
  ['claude-opus-4-5', V4_5],
  ['claude-opus-4-5-20251101', V4_5],
  ['claude-haiku-4-5', HAIKU_4_5],
  ['claude-haiku-4-5-20251001', HAIKU_4_5],
]);

/** The model that `id` names, with the simulator's options applied. */
export function findModel(id: string, { models, contextWindow }: SimulatorOptions): Model {
  const model = MODELS.get(models?.[id] ?? id) ?? reject(`model: ${id}`, 404);
  return { ...model, window: contextWindow ?? model.window };
}
