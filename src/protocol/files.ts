/** Bytes that own their buffer. */
export type Bytes = Uint8Array<ArrayBuffer>;

/** What can be written to a file. Text is stored as UTF-8. */
export type FileData = string | Uint8Array | ArrayBuffer | Blob;

/** A file or a directory. A directory's `size` and `modified` are 0. */
export interface FileInfo {
  path: string;
  type: 'file' | 'directory';
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
}

/** A line that `grep` found. Lines count from 1. */
export interface GrepMatch {
  path: string;
  line: number;
  text: string;
}

/** Narrows a search of the files. With none, it gives every match under `/workspace`. */
export interface GrepOptions {
  /** The directory or file to search. Default: `/workspace`. */
  path?: string;
  /** Only files that match this pattern. One with no slash is tried on the file's name. */
  glob?: string;
  /** Stop after this many matches. */
  maxCount?: number;
}
