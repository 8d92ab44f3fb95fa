import type { View } from './view.js';
import type { PanelName } from './visit.js';

/** Whether the visitor brings their own key, and the chat is the place to enter it. */
export const hasOwnKey = ({ has, visit }: View) => has('key') && visit.key !== 'unneeded';

/** The pages behind the menu button. */
export function menuOf(view: View): PanelName[] {
  const pages = (['files', 'skills', 'memory'] as const).filter(view.has);
  return view.has('data') || hasOwnKey(view) ? [...pages, 'settings'] : pages;
}
