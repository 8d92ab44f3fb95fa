import { AgentError } from '../protocol/errors.js';
import type { SkillInput } from '../protocol/skills.js';
import type { SkillSource } from './skills.js';

/** Turns any source into what the worker takes. Call it before any `await`: a drop is emptied when its event ends. */
export async function toSkillInput(
  source: SkillSource,
  maxFiles: number,
  onFound?: (count: number) => void,
): Promise<SkillInput> {
  const { url, digest, files } = Object(source) as { url?: string | URL; digest?: string; files?: object };
  const address = typeof source === 'string' || source instanceof URL ? source : url;
  if (address !== undefined) {
    try {
      return { url: new URL(address, document.baseURI).href, digest };
    } catch {
      throw new AgentError('invalid_input', `The skill source ${String(address)} is not a URL.`);
    }
  }
  let items: unknown[] = Array.isArray(source) || source instanceof FileList ? [...source] : [source];
  if (source instanceof DataTransfer) {
    items = [...source.items].flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []);
    const link = !items.length && /^https?:\S+/m.exec(source.getData('text/uri-list'));
    if (link) return { url: link[0] };
  } else if (files) return { files } as SkillInput;
  return (await import('./skill-walk.js')).gather(items, maxFiles, onFound);
}
