import { BOOLEAN, defineTool, spec, STRING, type Tool } from '../agent/tool.js';
import { encode, isBinary, isUtf8 } from '../fs/bytes.js';
import { normalize, WORKSPACE } from '../fs/path.js';
import type { Access } from '../fs/permissions.js';
import { readOrThrow, statOrThrow } from '../fs/search.js';
import type { replaceText } from './edit.js';

const writes = ({ file_path }: { file_path: string }): Access[] => [{ operation: 'write', path: normalize(file_path) }];

/** `write_file`. It replaces a file without having read it, and refuses a path that ends in a slash. */
export const writeFile = defineTool<{ file_path: string; content: string }>({
  spec: spec(
    'write_file',
    'Create a text file and its directories, or replace all of one. To change a part, use edit_file.',
    { file_path: STRING, content: STRING },
    'file_path',
    'content',
  ),
  kind: 'write',
  accesses: writes,
  run: ({ file_path, content }, { change }) =>
    change(async () => {
      if (file_path.endsWith('/'))
        throw new Error('That names a directory. Write a file in it: directories are made as needed.');
      const [path, data] = [normalize(file_path), encode(content)];
      return { changes: [{ path, data }], content: `Wrote ${data.length} bytes to ${path}.` };
    }),
});

/** `edit_file`. It needs leave to read as well as to write, and no other writer comes between the two. */
export const editFile = (load: () => Promise<{ replaceText: typeof replaceText }>): Tool =>
  defineTool<{
    file_path: string;
    old_string: string;
    new_string: string;
    replace_all?: boolean;
  }>({
    spec: spec(
      'edit_file',
      'Replace exact text in a file. old_string must occur once, unless replace_all. Leave out line numbers.',
      { file_path: STRING, old_string: STRING, new_string: STRING, replace_all: BOOLEAN },
      'file_path',
      'old_string',
      'new_string',
    ),
    kind: 'write',
    accesses: (input) => [{ operation: 'read', path: normalize(input.file_path) }, ...writes(input)],
    async run({ file_path, old_string, new_string, replace_all = false }, { files, change }) {
      const { replaceText } = await load();
      return change(async () => {
        const path = normalize(file_path);
        const { text, count } = replaceText(
          exactText(await readOrThrow(files, path), path),
          old_string,
          new_string,
          replace_all,
        );
        return {
          changes: [{ path, data: encode(text) }],
          content: `Made ${count} replacement${count > 1 ? 's' : ''} in ${path}.`,
        };
      });
    },
  });

/**
 * `delete`. It takes a directory with all that is in it, but fails for `/workspace` and for a path with nothing there.
 */
export const deleteFile = defineTool<{ file_path: string }>({
  spec: spec('delete', 'Delete a file, or a directory with everything in it.', { file_path: STRING }, 'file_path'),
  kind: 'write',
  accesses: writes,
  run: ({ file_path }, { files, change }) =>
    change(async () => {
      const { path } = await statOrThrow(files, normalize(file_path));
      if (path === WORKSPACE)
        throw new Error(
          `${WORKSPACE} always exists, and holds the work of every conversation. Delete what is in it by name.`,
        );
      return { changes: [{ path, data: null }], content: `Deleted ${path}.` };
    }),
});

/** Text that encodes back to the same bytes, byte order mark included. */
function exactText(bytes: Uint8Array, path: string): string {
  if (!isBinary(bytes) && isUtf8(bytes)) return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  throw new Error(`${path} is not UTF-8 text, and an edit would damage it. It was left unchanged.`);
}
