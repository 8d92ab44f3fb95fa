import { trusted } from '../../protocol/trusted.js';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'";
/** What a policy does not stop: hints that open connections, frames, and markup that a second parse would bring to life. */
const REACHING =
  'link, meta, base, script, iframe, frame, object, embed, template, noscript, animate[attributeName$=href], set';

/**
 * A frame that shows HTML or SVG. It has no origin, runs no script and loads nothing.
 * Scripts stay off because a document that runs them can always navigate itself, and so send out what it holds.
 */
export function isolate(markup: string, title: string): HTMLIFrameElement {
  const parsed = new DOMParser().parseFromString(trusted(markup, 'createHTML'), 'text/html');
  for (const element of parsed.querySelectorAll(REACHING)) element.remove();
  for (const link of parsed.querySelectorAll('a, area')) {
    for (const name of link.getAttributeNames()) if (/href$|^ping$/.test(name)) link.removeAttribute(name);
  }
  const head = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}"><style>body>svg{max-width:100%;height:auto}</style>`;
  const frame = document.createElement('iframe');
  frame.setAttribute('sandbox', '');
  frame.title = title;
  frame.srcdoc = trusted(head + parsed.documentElement.outerHTML, 'createHTML');
  return frame;
}
