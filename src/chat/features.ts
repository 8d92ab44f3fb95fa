const DEFAULTS = { attachments: true, 'new-chat': true, 'skill-install': false };

/** A part of the chat that the site can turn on or off. */
export type ChatFeature = keyof typeof DEFAULTS;

/** Reads a list such as `skill-install no-attachments`. A feature that it does not name keeps its default. */
export function hasFeature(list: string, feature: ChatFeature): boolean {
  const names = list.split(/[\s,]+/);
  return !names.includes(`no-${feature}`) && (DEFAULTS[feature] || names.includes(feature));
}
