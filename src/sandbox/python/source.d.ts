/** The build resolves this to the file's text. */
declare module '*.py?raw' {
  const text: string;
  export default text;
}
