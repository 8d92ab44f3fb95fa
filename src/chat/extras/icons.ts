// Path data for `icon`, which only lazy parts draw.

/** Marks what has not begun. */
export const CIRCLE = 'M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14';
/** Marks a failure or a diagnostic. */
export const ALERT = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 8v5M12 16v.1';
/** Heads a request for approval. */
export const SHIELD = 'M12 3 5 6v6c0 4 3 7.5 7 9 4-1.5 7-5 7-9V6z';
/** Stands for a file of any type. */
export const FILE = 'M6 3h8l5 5v13H6zM13 3v6h6';
/** Stands for a directory. */
export const FOLDER = 'M3 5h6l2 3h10v11H3z';
/** Saves a file to the visitor's disk. */
export const DOWNLOAD = 'M12 4v11M7 11l5 5 5-5M5 20h14';
/** Deletes a file or a thread. */
export const TRASH = 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13';
/** Goes back one step in a panel. */
export const BACK = 'm14 6-6 6 6 6';
