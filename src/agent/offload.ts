import type { Backend } from '../fs/backend.js';
import { encode } from '../fs/bytes.js';
import { textBlock, textOf, type Content } from '../protocol/content.js';
import { messageOf } from '../protocol/errors.js';
import { guessTokens, head, randomId, tail } from '../protocol/text.js';

/** Saves text in `folder`, under a name that no other has, and returns the path. */
export async function saveAside(files: Backend, folder: string, text: string): Promise<string> {
  const path = `${folder}/${randomId().slice(0, 10)}.txt`;
  await files.write([{ path, data: encode(text) }]);
  return path;
}

/** Text that costs more than `room` ASCII characters goes to a file. Its start, its end and the path stay. */
export async function offload(files: Backend, folder: string, content: Content, room: number): Promise<Content> {
  const text = textOf(content);
  if (text.length <= room && guessTokens(text) * 4 <= room + 3) return content;
  const where = await saveAside(files, folder, text).then(
    (path) => `All of it is in ${path}. Use read_file with offset and limit, or grep.`,
    (error) => `The rest could not be saved: ${messageOf(error)}`,
  );
  const shown = Math.min(2000, Math.floor(room / 8));
  const preview = `${head(text, shown)}\n\n[Too long to show: ${text.length} characters. ${where}]\n\n${tail(text, shown >> 1)}`;
  return [textBlock(preview), ...content.filter(({ type }) => type !== 'text')];
}
