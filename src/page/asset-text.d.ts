/** The build resolves `asset:<name>` to the text of `dist/assets/<name>.js`. */
declare module 'asset:*' {
  const text: string;
  export default text;
}

declare module '*.html?raw' {
  const text: string;
  export default text;
}
