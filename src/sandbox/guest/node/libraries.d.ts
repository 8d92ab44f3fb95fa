// These packages are Node's own modules, published for browsers without types.
declare module 'readable-stream' {
  const stream: { Stream: typeof import('node:stream') };
  export default stream;
}
declare module 'path-browserify' {
  const path: typeof import('node:path');
  export default path;
}
declare module 'querystring-es3';
declare module '@pkgjs/parseargs';
declare module 'process/browser.js' {
  const process: Record<string, unknown>;
  export default process;
}
