import { AgentError } from '../protocol/errors.js';
import type { NetworkConfig } from '../protocol/sandbox.js';

/** Throws unless it is a plain web address. */
export function webURL(text: string, base?: URL): URL {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new AgentError('invalid_input', 'Give a full http:// or https:// URL, with no user name or password in it.');
}

/** What approving a request with `always` covers. */
export const grantFor = (url: URL) => `origin:${url.origin}`;

/** Why a request to `url` needs approval, or undefined if the site allows it. */
export function reasonToAsk({ allow }: NetworkConfig, url: URL): string | undefined {
  const covers = (entry: string) => {
    const { protocol, host, pathname } = new URL(entry.replace('//*.', '//'));
    return (
      url.protocol === protocol &&
      (entry.includes('//*.') ? url.host.endsWith(`.${host}`) : url.host === host) &&
      `${url.pathname}/`.startsWith(pathname.replace(/\/?$/, '/'))
    );
  };
  return allow.some((entry) => entry === '*' || covers(entry)) ? undefined : `This sends a request to ${url.origin}.`;
}
