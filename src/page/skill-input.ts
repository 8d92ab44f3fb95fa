import { AgentError } from '../protocol/errors.js';
import type { SkillInput } from '../protocol/skills.js';
import type { Drop } from './skill-walk.js';
import type { SkillSource } from './skills.js';

type DroppedItem = DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle | null> };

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
  let drop: Drop | undefined;
  if (source instanceof DataTransfer) {
    const dropped: DroppedItem[] = [...source.items];
    // WebKit gives an entry even for a file that is not on the disk, and then cannot read it.
    items = dropped.map((item) => (item.webkitGetAsEntry()?.isDirectory ? item.webkitGetAsEntry() : item.getAsFile()));
    drop = [
      source.getData('text/uri-list'),
      Promise.allSettled(dropped.map(async (item) => isSecureContext && item.getAsFileSystemHandle?.())),
    ];
  } else if (files) return { files } as SkillInput;
  return (await import('./skill-walk.js')).gather(items, maxFiles, onFound, drop);
}
