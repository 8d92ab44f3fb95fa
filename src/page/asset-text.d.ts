/**
 * Made by the build: the text of the worker and of each of its chunks, by name. Each is a module of its own, which the
 * site's bundler splits off and the browser fetches on first need.
 */
declare module 'asset:sources' {
  const sources: Record<string, () => Promise<{ default: string }>>;
  export default sources;
}

declare module '*.html?raw' {
  const text: string;
  export default text;
}
