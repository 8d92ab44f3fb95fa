// What the chat's rows do in the page.
import { sleep } from './page.js';

/** Loads the script tag's build, and gives a chat in the page and a warmed agent that is not yet the chat's. */
export async function openChat() {
  await new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement('script'), { src: '/dist/embed.js', onload, onerror })),
  );
  const { createAgent } = await window.deeptab.load();
  const agent = createAgent({ model: { baseURL: location.origin } });
  const chat = document.body.appendChild(document.createElement('deeptab-chat'));
  await agent.warm();
  await sleep(200);

  /** Resolves in the frame after the one in which the chat is idle and its last message has `text`. */
  async function drawn(text) {
    const frame = () => new Promise(requestAnimationFrame);
    const last = () => chat.shadowRoot.querySelector('[role=log][aria-busy=false] > :last-child');
    while (!last()?.textContent.includes(text)) await frame();
    await frame();
  }
  return { chat, agent, drawn };
}
