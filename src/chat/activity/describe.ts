import { html, nothing } from 'lit';
import type { Todo, ToolInput } from '../../index.js';
import { extensionOf } from '../extras/forms.js';
import { ALERT, CIRCLE } from '../extras/icons.js';
import { CHECK, icon, SPINNER } from '../icons.js';
import { highlighted } from '../markdown.js';
import type { ChatStrings } from '../strings.js';
import type { View } from '../view.js';

const MARKS = { pending: CIRCLE, in_progress: SPINNER, completed: CHECK, failed: ALERT };
/** The input that best tells one call from another, in order of preference. */
const SUBJECTS = ['file_path', 'pattern', 'path', 'name', 'command', 'url', 'query', 'question', 'description', 'code'];
const SUBJECT_CHARS = 200;
/** Characters that draw nothing, or reorder their neighbours, and so could make a command read as another. */
const UNSEEN = /[\u200b\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|[^\P{Cc}\t\n\r]/gu;

/** A tool with its input. */
export interface Use {
  tool: string;
  input: ToolInput;
}

/** The icon of a step's state, named for screen readers. */
export const mark = (state: Todo['status'] | 'failed', strings: ChatStrings) =>
  icon(MARKS[state], state, strings[state]);

/** The entry of a table of words for a tool, whatever the tool is called. */
export const entry = <Value>(table: Record<string, Value> | undefined, tool: string) =>
  table && Object.hasOwn(table, tool) ? table[tool] : undefined;

/** What a tool is called on screen. */
export function toolLabel(tool: string, { tools }: ChatStrings): string {
  return entry(tools, tool) ?? tool.replace(/_+/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

/** The entries of an input that mean something to the visitor, which the reference of a control on the page does not. */
export function fieldsOf({ tool, input }: Use) {
  return Object.entries(input).filter(([name]) => name !== 'ref' || !tool.startsWith('page_'));
}

/** A few words that tell this call from others of its tool. */
export function subjectOf(use: Use): string {
  const named = SUBJECTS.map((key) => use.input[key]).find((value) => typeof value === 'string');
  const plain = fieldsOf(use).flatMap(([, value]) =>
    typeof value === 'string' || typeof value === 'number' ? value : [],
  );
  return (named ?? plain.join(', ')).slice(0, SUBJECT_CHARS);
}

/** An input in full: an edit as a diff, code in colour, and any other text as it reads rather than as JSON. */
export function inputOf({ tool, input }: Use, view: View) {
  const { old_string: before, new_string: after, ...rest } = input;
  const isEdit = tool === 'edit_file' && typeof before === 'string' && typeof after === 'string';
  const changes = isEdit && view.lazy.get('diff')?.diff(revealed(before), revealed(after));
  const languages = new Map([
    ['execute.command', 'bash'],
    ['eval.code', 'js'],
    ['write_file.content', extensionOf(String(input.file_path))],
  ]);
  const fields = fieldsOf({ tool, input: changes ? rest : input }).map(([name, value]) => {
    const text = revealed(typeof value === 'string' ? value : JSON.stringify(value, null, 2));
    const language = languages.get(`${tool}.${name}`);
    const shown = highlighted(text, language, view);
    if (language !== undefined) return html`<pre class="source" dir="ltr">${shown}</pre>`;
    return name === 'file_path' ? html`<pre class="source path" dir="ltr">${shown}</pre>` : field(name, shown);
  });
  return [fields, changes || nothing];
}

/** A value under its name. */
export function field(name: string, value: unknown) {
  return html`<dl>
    <dt>${name}</dt>
    <dd class="verbatim" dir="auto">${value}</dd>
  </dl>`;
}

const revealed = (text = '') => text.replace(UNSEEN, (unseen) => `\\u{${unseen.codePointAt(0)!.toString(16)}}`);
