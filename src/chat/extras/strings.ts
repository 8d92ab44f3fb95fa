import type { ChatStrings } from '../strings.js';
import type { View } from '../view.js';

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The words of the parts that load on first need. */
export const MORE_STRINGS = {
  /** The language of dates and sizes. */
  locale: 'en',
  cancel: 'Cancel',
  save: 'Save',
  back: 'Back',
  dismiss: 'Dismiss',
  loading: 'Loading…',
  showMore: 'Show more',
  yourText: 'Your text',
  earlierVersion: (title: string) => `Earlier version: ${title}`,

  plan: 'Plan',
  progress: (done: number, total: number) => `${done} of ${total}`,
  activeSkill: (name: string) => `Using ${name}`,
  pending: 'Not done',
  in_progress: 'In progress',
  completed: 'Done',
  failed: 'Failed',
  result: 'Result',
  cutShort: 'Only the start is shown.',
  updateMemory: 'Update memory',
  /** What a call is called, by tool. Any other tool goes by its name. */
  tools: {
    ls: 'List',
    glob: 'Find files',
    grep: 'Search for',
    read_file: 'Read',
    write_file: 'Write',
    edit_file: 'Edit',
    delete: 'Delete',
    write_todos: 'Update the plan',
    task: 'Delegate',
    manage_task: 'Check on a subagent',
    execute: 'Run',
    eval: 'Run code',
    activate_skill: 'Load skill',
    search_skills: 'Search skills for',
    search_tools: 'Search tools for',
    fetch_url: 'Fetch',
    ask_user: 'Ask',
  } as Record<string, string>,

  approval: 'Approval needed',
  /** What an approval asks, by tool. Any other tool gets `asksToUse`. */
  asks: {
    execute: 'Run this command?',
    eval: 'Run this code?',
    read_file: 'Read this file?',
    write_file: 'Write this file?',
    edit_file: 'Change this file?',
    delete: 'Delete this?',
    fetch_url: 'Fetch this address?',
  } as Record<string, string>,
  asksToUse: (tool: string) => `Allow “${tool}”?`,
  asksMidway: 'This step asks for more access.',
  approve: 'Allow',
  approveAlways: 'Allow for this chat',
  alwaysTool: (tool: string) => `“Allow for this chat” covers every later use of “${tool}”, whatever its input.`,
  alwaysOrigin: (origin: string) => `“Allow for this chat” covers every later request to ${origin}.`,
  alwaysAlike: '“Allow for this chat” covers later calls that ask for the same access.',
  reject: 'Deny',
  editInput: 'Edit input',
  approveEdited: 'Allow as edited',
  notJson: (name: string) => `${name} must be valid JSON.`,
  respond: 'Reply instead',
  yourReply: 'Your reply',
  sendReply: 'Reply',
  rejectWithReply: 'Deny with this reason',
  question: 'Question',
  yourAnswer: 'Your answer',
  answer: 'Answer',
  skip: 'Skip',

  rename: 'Rename',
  title: 'Title',
  delete: 'Delete',
  about: (action: string, name: string) => `${action} ${name}`,
  confirmDelete: (name: string) => `Delete “${name}”? This cannot be undone.`,
  untitled: 'Untitled',
  noThreads: 'Your chats will appear here.',
  search: 'Search',

  files: 'Files',
  noFiles: 'Files that you attach, and files that the assistant makes, will appear here.',
  preview: 'Preview',
  source: 'Source',
  download: 'Download',
  noPreview: 'This file has no preview. Download it to open it.',
  isolated: 'Scripts, links and remote content are off in this preview.',

  skills: 'Skills',
  noSkills: 'There are no skills yet.',
  origins: { 'built-in': 'Built in', site: 'From this site', user: 'Added by you', agent: 'Written by the assistant' },
  hasScripts: 'Has scripts',
  pinned: 'Always on',
  enable: 'Enable',
  export: 'Export',
  removeSkill: 'Remove',
  restore: 'Restore the site’s version',
  skillAddress: 'Address of a skill',
  add: 'Add',
  pickFolder: 'Choose a folder',
  pickArchive: 'Choose a file',
  trustSkills: 'A skill instructs the assistant in every chat. Add only those that you trust.',
  installing: (done: number, total: number) =>
    `Installing skills…${done ? ` ${done}` : ''}${done && total ? ` of ${total}` : ''}`,
  installed: (count: number) => `Installed ${count ? counted(count, 'skill') : 'no skills'}`,
  problems: (count: number) => counted(count, 'problem'),
  skillsFailed: 'Some skills did not load',

  memory: 'Memory',
  aboutMemory: 'The assistant reads this in every chat, and adds to it when you ask it to remember something.',
  memoryChanged: 'The memory changed while you were editing. Save again to replace it with your text.',
  saved: 'Saved.',

  settings: 'Settings',
  key: 'API key',
  aboutKey: 'Enter your own API key to start. The chat sends it only to the model’s provider.',
  keepKey: 'Keep it on this device',
  useKey: 'Use this key',
  keySet: 'Your key is in use until you leave this page.',
  keyKept: 'Your key is kept on this device.',
  removeKey: 'Remove key',
  data: 'Your data',
  aboutData: 'Your chats, files, skills and memory are stored in this browser.',
  exportData: 'Export everything',
  importData: 'Import',
  imported: 'Imported.',
  erase: 'Erase everything',
  confirmErase: 'Erase all your chats, files, skills and memory? This cannot be undone.',
};

/** The words of the parts that load on first need. */
export type MoreStrings = typeof MORE_STRINGS;

const tables = new WeakMap<object, ChatStrings>();

/** Every word: English, under the language's and the site's own. */
export function wordsOf({ strings }: View): ChatStrings {
  let all = tables.get(strings);
  if (!all) {
    const given = { ...MORE_STRINGS, ...strings };
    all = { ...given, tools: { ...MORE_STRINGS.tools, ...given.tools }, asks: { ...MORE_STRINGS.asks, ...given.asks } };
    tables.set(strings, all);
  }
  return all;
}
