import type { Failure } from '../index.js';
import type { MoreStrings } from './extras/strings.js';

const compact = (count: number) => count.toLocaleString('en', { notation: 'compact' });

/** The words that a first reply needs. The rest load with the parts that show them. */
export const STRINGS = {
  heading: 'Assistant',
  greeting: 'How can I help?',
  open: 'Open chat',
  close: 'Close chat',
  newChat: 'New chat',
  threads: 'Chats',
  menu: 'Menu',
  conversation: 'Conversation',
  earlier: 'Show earlier messages',
  latest: 'Go to the latest message',
  message: 'Message',
  placeholder: 'Ask anything…',
  send: 'Send',
  stop: 'Stop',
  working: 'Working…',
  thinking: 'Thinking',
  waiting: 'Waiting for the next step',
  copy: 'Copy',
  copied: 'Copied',
  edit: 'Edit',
  regenerate: 'Regenerate',
  image: (text: string) => (text ? `Image: ${text}` : 'Image'),
  usage: (percent: number, tokens: number) => `${percent}% of context · ${compact(tokens)} tokens`,

  error: 'Something went wrong',
  /** What the visitor reads of a failure. The agent's message is in English, and written for the site's developer. */
  failure: (failure: Failure) => failure.message,
  retry: 'Try again',
  retrying: (cause: string) => `Trying again. ${cause}`,
  compacting: 'Summarising earlier messages…',
  compacted: 'Earlier messages were summarised to make room.',
  resume: 'Continue',
  stopped: 'Stopped.',
  limit: 'Paused at a limit.',
  refused: 'The model declined to answer.',
  noReply: 'The model gave no reply.',
  loadFailed: 'Part of the chat could not load. Check the connection, or reload the page.',

  attach: 'Attach files',
  remove: (name: string) => `Remove ${name}`,
  addSkills: 'Add a skills folder',
  dropSkills: 'Drop a folder or a .skill file to install its skills',
  dropFiles: 'Drop files to attach them to your message',
  noFolders: 'A folder cannot be attached. Drop the files that are in it.',
};

/** The words of the parts that are always loaded. */
export type CoreStrings = typeof STRINGS;

/** The chat's table of words. */
export type ChatStrings = CoreStrings & MoreStrings;

/** English, under a language's words, under the site's own. */
export function merged(language?: ChatStrings, own?: Partial<ChatStrings>): CoreStrings & Partial<ChatStrings> {
  const tables = { tools: { ...language?.tools, ...own?.tools }, asks: { ...language?.asks, ...own?.asks } };
  return { ...STRINGS, ...language, ...own, ...tables };
}
