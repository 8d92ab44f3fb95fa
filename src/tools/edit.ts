const toLf = (text: string) => text.replaceAll('\r\n', '\n');

/**
 * Replaces text whatever its line endings. The new text takes the endings of the lines that it lands in,
 * and every other character stays as it was. Throws what the model should do instead.
 */
export function replaceText(text: string, from: string, to: string, all: boolean): { text: string; count: number } {
  const [plain, sought, replacement] = [toLf(text), toLf(from), toLf(to)];
  if (!sought) throw new Error('old_string is empty. Give the text to replace, or use write_file.');
  if (sought === replacement) throw new Error('old_string and new_string are the same, so there is nothing to change.');

  const starts: number[] = [];
  const stride = all ? sought.length : 1;
  for (let at = plain.indexOf(sought); at >= 0; at = plain.indexOf(sought, at + stride)) starts.push(at);
  if (!starts.length) {
    throw new Error(
      'old_string is not in the file. Read the file again and copy the text exactly, without line numbers.',
    );
  }
  if (starts.length > 1 && !all) {
    throw new Error(
      `old_string occurs ${starts.length} times. Include more of the text around it, or set replace_all.`,
    );
  }

  // Maps rising positions in `plain` to positions in `text`.
  let dropped = 0;
  let crlf = text.indexOf('\r\n');
  const original = (position: number) => {
    for (; crlf >= 0 && crlf - dropped < position; dropped++) crlf = text.indexOf('\r\n', crlf + 2);
    return position + dropped;
  };

  const lastNewline = text.lastIndexOf('\n');
  const withCrlf = replacement.replaceAll('\n', '\r\n');
  let edited = '';
  let copied = 0;
  let newline = -1;
  for (const start of starts) {
    const begin = original(start);
    if (newline < begin) newline = begin > lastNewline ? lastNewline : text.indexOf('\n', begin);
    edited += text.slice(copied, begin) + (text[newline - 1] === '\r' ? withCrlf : replacement);
    copied = original(start + sought.length);
  }
  return { text: edited + text.slice(copied), count: starts.length };
}
