import html from './sandbox.html?raw';

const frames = new WeakMap<AbortSignal, HTMLIFrameElement>();

/**
 * Puts a sandbox frame in the page, in place of the agent's last one, until `closed` aborts. Gives the port to it once it
 * has loaded. A frame that the browser blocked loads too, and never answers.
 */
export async function openFrame(
  assets: string | undefined,
  closed: AbortSignal,
  trustedHTML: (html: string) => string,
): Promise<MessagePort> {
  closed.throwIfAborted();
  frames.get(closed)?.remove();
  const frame = document.createElement('iframe');
  frames.set(closed, frame);
  closed.addEventListener('abort', () => frame.remove());
  frame.sandbox.add('allow-scripts');
  frame.title = 'deeptab sandbox';
  frame.style.setProperty('display', 'none', 'important');
  if (assets) frame.src = `${assets}assets/sandbox.html`;
  else frame.srcdoc = trustedHTML(html);
  await new Promise((resolve) => {
    frame.onload = resolve;
    // Outside the body, which frameworks replace.
    document.documentElement.append(frame);
  });
  const { port1, port2 } = new MessageChannel();
  frame.contentWindow?.postMessage(null, '*', [port2]);
  return port1;
}
