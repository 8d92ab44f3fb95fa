/** Worker code that loads on first need. Each is built from `src/worker/chunks/<name>.ts`. */
export type ChunkName =
  | 'regex'
  | 'sandbox'
  | 'guest-base'
  | 'guest-shell'
  | 'node'
  | 'guest-node'
  | 'guest-eval'
  | 'web-page'
  | 'validator'
  | 'upkeep'
  | 'backends'
  | 'skills'
  | 'archives'
  | 'skill-search'
  | 'remote-text';
