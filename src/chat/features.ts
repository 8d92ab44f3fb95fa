const DEFAULTS = {
  attachments: true,
  commands: true,
  'new-chat': true,
  edit: true,
  usage: true,
  threads: true,
  files: true,
  skills: true,
  memory: true,
  data: true,
  key: true,
  'skill-install': false,
};

/** A part of the chat that the site can turn on or off. */
export type ChatFeature = keyof typeof DEFAULTS;

/** Reads a list such as `skill-install no-attachments`. A feature that it does not name keeps its default, or with `none` is off. */
export function hasFeature(list: string, feature: ChatFeature): boolean {
  const names = list.split(/[\s,]+/);
  if (names.includes(`no-${feature}`)) return false;
  return names.includes(feature) || (DEFAULTS[feature] && !names.includes('none'));
}
