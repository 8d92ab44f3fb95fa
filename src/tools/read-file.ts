import { roomFor } from '../agent/session.js';
import { defineTool, spec, STRING } from '../agent/tool.js';
import { decode, isBinary, isUtf8 } from '../fs/bytes.js';
import { isWithin, normalize } from '../fs/path.js';
import { readOrThrow } from '../fs/search.js';
import { toMedia } from '../protocol/media.js';
import { guessTokens } from '../protocol/text.js';

interface Input {
  file_path: string;
  offset?: number;
  limit?: number;
}

/**
 * `read_file`. It pages text to fit its room, so nothing is offloaded, and refuses binary files but images and PDFs.
 */
export const readFile = defineTool<Input>({
  spec: spec(
    'read_file',
    'Read a text file with line numbers, or view an image or PDF. offset skips that many lines; limit defaults to 2000.',
    { file_path: STRING, offset: { type: 'integer', minimum: 0 }, limit: { type: 'integer', minimum: 1 } },
    'file_path',
  ),
  kind: 'read',
  selfLimiting: true,
  accesses: ({ file_path }) => [{ operation: 'read', path: normalize(file_path) }],
  async run({ file_path, offset = 0, limit = 2000 }, { files, room, session }) {
    const path = normalize(file_path);
    const bytes = await readOrThrow(files, path);
    const outside = !isWithin(path, '/memories');
    const media = toMedia(bytes, path);
    if (media) return { content: [media], outside };
    if (isBinary(bytes)) {
      throw new Error(
        `${path} (${bytes.length} bytes) is not UTF-8 text, a PDF, or a PNG, JPEG, GIF or WebP image. It is binary or UTF-16.`,
      );
    }
    // The width must not depend on the other calls of the reply, or offsets would shift between pages.
    const width = Math.max(100, roomFor(session.profile.model, session.run.limits) >> 1);
    return { content: page(bytes, offset, limit, width, room), outside };
  },
});

/** `offset` and `limit` count rows. A row is a line or, of a line over `width` bytes, one part. So paging can reach every byte. */
function page(bytes: Uint8Array, offset: number, limit: number, width: number, room: number): string {
  const shown: string[] = [];
  let total = 0;
  let full = false;
  let split = false;
  for (const { label, start, end, part } of rows(bytes, width)) {
    if (total++ < offset || full) continue;
    const row = `${label.padStart(6)}\t${decode(bytes.subarray(start, end)).replace(/\r$/, '')}`;
    room -= guessTokens(row) * 4;
    if (room >= 0 || !shown.length) shown.push(row);
    split ||= part;
    full = room < 0 || shown.length === limit;
  }
  if (!total) return '(The file is empty.)';
  if (!shown.length) throw new Error(`offset ${offset} is past the end of the file, which has ${total} lines.`);
  const next = offset + shown.length;
  if (split)
    shown.push(
      '[A very long line is shown in parts, such as 7.1 and 7.2. offset and limit count each part as a line.]',
    );
  if (shown.some((row) => row.includes('\ufffd')) && !isUtf8(bytes)) {
    shown.push(
      '[The file is not UTF-8, so each \ufffd stands for a character that was not read. Do not guess it. Convert the file, or tell the user.]',
    );
  }
  if (next < total) shown.push(`[${total - next} more lines. Continue with offset=${next}.]`);
  return shown.join('\n');
}

function* rows(
  bytes: Uint8Array,
  width: number,
): Iterable<{ label: string; start: number; end: number; part: boolean }> {
  for (let start = 0, line = 1; start < bytes.length; line++) {
    const lineEnd = (bytes.indexOf(10, start) + 1 || bytes.length + 1) - 1;
    const part = lineEnd - start > width;
    let count = 0;
    do {
      let end = Math.min(lineEnd, start + width);
      // Cut before a character, not inside one.
      for (let back = 0; back < 3 && end < lineEnd && bytes[end]! >> 6 === 2; back++) end--;
      yield { label: part ? `${line}.${++count}` : String(line), start, end, part };
      start = end;
    } while (start < lineEnd);
    start++;
  }
}
