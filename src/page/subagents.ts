import type { Permission, SubagentConfig } from '../protocol/config.js';
import type { SkillInput } from '../protocol/skills.js';
import { invalid, onlyKeys } from './invalid.js';
import { toModel, type ModelOptions } from './model.js';
import { toPermissions } from './rules.js';
import { compileSchema, type Schema } from './schema.js';
import type { SkillSource } from './skills.js';
import { toSiteTools, type Tool } from './tool.js';

/** A named subagent. One named `general-purpose` replaces the default. */
export interface Subagent {
  name: string;
  /** Tells the parent when to choose it. */
  description: string;
  /** Default: the main agent's. */
  systemPrompt?: string;
  /**
   * Names among its parent's tools, built-in ones included, and tools of its own. It has just those listed, except
   * that a list of its own tools alone keeps the built-in ones. Default: all of its parent's.
   */
  tools?: (string | Tool)[];
  /** Names among its parent's skills, or else sources of its own. Default: all of its parent's. */
  skills?: SkillSource[];
  /** A model id, or options that are laid over the main agent's. */
  model?: string | ModelOptions;
  /** Its answer is JSON that fits this schema. */
  responseFormat?: Schema;
  /** Rules that hold on top of its parent's. */
  permissions?: Permission[];
}

/** `resolve` starts reading skill sources, and gives the array that will hold them. */
export function toSubagent(
  subagent: Subagent,
  main: ModelOptions,
  resolve: (sources: SkillSource[]) => SkillInput[],
): SubagentConfig {
  const { name, description, systemPrompt, tools, skills, model, responseFormat } = subagent;
  if (!name || typeof name !== 'string' || typeof description !== 'string')
    throw invalid('Each subagent needs a name and a description.');
  onlyKeys(
    subagent,
    `The subagent ${name}`,
    'name description systemPrompt tools skills model responseFormat permissions',
  );
  const toolNames = tools?.filter((tool) => typeof tool === 'string');
  const ownTools = tools && toSiteTools(tools.filter((tool) => typeof tool !== 'string'));
  const skillNames = skills?.filter((skill): skill is string => typeof skill === 'string' && !/[/.]/.test(skill));
  const sourced = skills?.length !== skillNames?.length;
  if (sourced && skillNames?.length) throw invalid(`The skills of ${name} must be all names or all sources.`);
  return {
    name,
    description,
    systemPrompt,
    toolNames: toolNames?.length || !ownTools?.length ? toolNames : undefined,
    ownTools,
    ...(sourced ? { skillSources: resolve(skills!) } : { skillNames }),
    model: model ? toModel(layOver(main, typeof model === 'string' ? { id: model } : model)) : undefined,
    format: responseFormat && compileSchema(responseFormat, `The responseFormat of ${name}`).json,
    permissions: toPermissions(subagent.permissions),
  };
}

/** The endpoint and its key are inherited together or not at all, so that a key never goes to another server. */
function layOver(
  { provider, id, baseURL, apiKey, headers, respond, ...tuning }: ModelOptions,
  own: ModelOptions,
): ModelOptions {
  const elsewhere = own.respond ?? ((own.baseURL ?? baseURL) !== baseURL || (own.provider ?? provider) !== provider);
  return elsewhere ? own : { provider, id, baseURL, apiKey, headers, respond, ...(!own.id && tuning), ...own };
}
