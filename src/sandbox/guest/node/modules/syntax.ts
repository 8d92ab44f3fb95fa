import { parse, type Options, type Pattern, type Program } from 'acorn';
import { syntaxError } from '../errors.js';

/** Replaces the source from `start` up to `end`, both offsets in the original text. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Turns a parser's error into one that shows the place. */
export function located(error: unknown, file: string, source: string, firstColumn = 0): unknown {
  const { loc, message } = error as { loc?: { line: number; column: number }; message: string };
  if (!loc) return error;
  return syntaxError(
    message.replace(/ \(\d+:\d+\)$/, ''),
    file,
    source,
    loc.line,
    Math.max(0, loc.column - firstColumn),
  );
}

/** Parses the latest JavaScript. A syntax error says where in `file` it is. */
export function parseSource(source: string, file: string, options: Partial<Options>): Program {
  try {
    return parse(source, { ecmaVersion: 'latest', ...options });
  } catch (error) {
    throw located(error, file, source);
  }
}

/** Applies edits that do not overlap. What replaces a range is padded to its shape, so stack traces stay true. */
export function applyEdits(source: string, edits: Edit[]): string {
  let result = '';
  let position = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const blank = source.slice(start, end).replace(/[^\n]/g, ' ');
    result += source.slice(position, start) + text + blank.replace(new RegExp(`^ {0,${text.length}}`), '');
    position = end;
  }
  return result + source.slice(position);
}

/** The variables that a pattern declares. */
export function boundNames(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap((item) => boundNames(item.type === 'Property' ? item.value : item));
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    default:
      return [];
  }
}

/** Evaluates code in the global scope, under a name for stack traces. */
export function evaluate(code: string, name: string): unknown {
  // oxlint-disable-next-line no-eval -- running the guest's code is the job
  return (0, eval)(
    `${code}\n//# sourceURL=${name.replace(/[\s'"]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)}`,
  );
}
