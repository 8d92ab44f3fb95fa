// The types of `deeptab/react`. Its code is that of `deeptab/chat`, since React 19 sets an element's properties itself.
import type { LitElement } from 'lit';
import type { DetailedHTMLProps, HTMLAttributes } from 'react';
import type { DeeptabChat } from './index.js';

export * from './index.js';

type Property = Exclude<keyof DeeptabChat, keyof LitElement | 'thread' | 'send' | 'newChat' | 'install'>;
type EventName = Extract<keyof HTMLElementEventMap, `deeptab-${string}`>;

/** What `<deeptab-chat>` takes in JSX: its properties, and a listener for each event, such as `ondeeptab-thread`. */
export type DeeptabChatProps = DetailedHTMLProps<HTMLAttributes<DeeptabChat>, DeeptabChat> &
  Pick<DeeptabChat, Property> & { [Name in EventName as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void };

declare module 'react' {
  namespace JSX {
    interface IntrinsicElements {
      'deeptab-chat': DeeptabChatProps;
    }
  }
}
