import { AgentError } from '../protocol/errors.js';
import type { SkillInput } from '../protocol/skills.js';
import type { SkillSource } from './skills.js';

/** Takes a source that needs no reading on the page: a URL or inline files. */
export function toPlainInput(source: SkillSource): SkillInput | undefined {
  if (typeof source === 'string' || source instanceof URL) source = { url: source };
  if (typeof source !== 'object' || !source) {
    throw new AgentError('invalid_input', 'A skill source is a URL, files, a drop, a directory handle or { files }.');
  }
  if ('url' in source) return { url: new URL(source.url, globalThis.document?.baseURI).href, digest: source.digest };
  return 'files' in source && !('items' in source) && source.files ? { files: source.files } : undefined;
}

/** Turns any source into what the worker takes. Call it before any `await`: a drop is emptied when its event ends. */
export async function toSkillInput(
  source: SkillSource,
  maxFiles: number,
  onFound?: (count: number) => void,
): Promise<SkillInput> {
  const plain = toPlainInput(source);
  if (plain) return plain;
  let items: unknown[] = Array.isArray(source) || source instanceof FileList ? [...source] : [source];
  if (source instanceof DataTransfer) {
    items = [...source.items].flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []);
    const link = !items.length && /^https?:\S+/m.exec(source.getData('text/uri-list'));
    if (link) return { url: link[0] };
  }
  return { files: await (await import('./skill-walk.js')).gather(items, maxFiles, onFound) };
}
