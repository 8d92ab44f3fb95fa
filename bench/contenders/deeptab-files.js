import { createAgent } from 'deeptab';

/** deeptab's files, as a site reaches them. */
export function open() {
  const { files } = createAgent();
  return {
    writeAll: (contents) => files.writeAll(contents),
    grep: async (text) => (await files.grep(text)).map(({ path }) => path.replace('/workspace/', '')),
  };
}
