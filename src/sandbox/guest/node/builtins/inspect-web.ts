import type { inspect } from 'node:util';

type Show = (this: never, depth: number, options: object, show: typeof inspect) => string;

const fields = (name: string, keys: string): Show =>
  function (this: Record<string, unknown>, _depth, options, show) {
    return `${name} ${show(Object.fromEntries(keys.split(' ').map((key) => [key, this[key]])), options)}`;
  };

/** The browser's classes keep their state out of `inspect`'s sight. This has them print as Node's do. */
export function inspectWebClasses(): void {
  const shows: [{ prototype: object }, Show][] = [
    [URL, fields('URL', 'href origin protocol username password host hostname port pathname search searchParams hash')],
    [Response, fields('Response', 'status statusText headers bodyUsed ok redirected type url')],
    [Blob, fields('Blob', 'size type')],
    [
      Headers,
      function (this: Headers, _depth, options, show) {
        return `Headers ${show(Object.fromEntries(this), options)}`;
      },
    ],
    [
      URLSearchParams,
      function (this: URLSearchParams, _depth, _options, show) {
        const pairs = Array.from(this, ([name, value]) => ` ${show(name)} => ${show(value)}`);
        return `URLSearchParams {${pairs.length > 0 ? `${pairs.join()} ` : ''}}`;
      },
    ],
  ];
  for (const [{ prototype }, value] of shows)
    Object.defineProperty(prototype, Symbol.for('nodejs.util.inspect.custom'), { value });
}
