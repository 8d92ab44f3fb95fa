/** Named facts. A value changes whenever the model should hear of it. */
type Facts = Record<string, string>;

/** What changed in a topic since the model last heard of it, by key. */
export interface FactChanges {
  added: string[];
  changed: string[];
  removed: string[];
}

/** One look at a topic. */
export interface Briefing {
  facts: Facts;
  /** The topic's section of the system prompt, or '' for none. */
  introduce(): string;
  /** What to tell the model of the changes, or '' for nothing. */
  announce(changes: FactChanges): string;
}

/**
 * Something that the model must know and that can change: the skill catalog, memory, the date.
 * It goes into the system prompt when an epoch starts. Later changes are appended to a user turn as news.
 */
export interface Topic {
  name: string;
  /** It is cheap to read, so its news also goes with tool results and does not wait for a message. */
  live?: true;
  read(): Promise<Briefing>;
}
