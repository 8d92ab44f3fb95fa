// The script tag. It draws a button, and loads the rest when the visitor comes near it.
import type { DeeptabChat } from './chat/index.js';
import { isKorean, LAUNCHER_CSS, LAUNCHER_ICON, runMark } from './chat/launcher.js';
import type { Agent, AgentOptions } from './index.js';

type Package = typeof import('./cdn.js');

declare global {
  var deeptab: { load(): Promise<Package> } | undefined;
}

const AGENT_SETTINGS = ['endpoint', 'provider', 'model', 'skills', 'name', 'user', 'assets', 'systemPrompt', 'page'];
const CHAT_SETTINGS = ['mode', 'theme', 'features', 'heading', 'greeting', 'suggestions', 'locale'];
const LAUNCHER = 'deeptab-launcher';
const FAILURE_CSS =
  'p{all:initial;position:fixed;z-index:2147483000;inset-block-end:88px;inset-inline-end:20px;max-width:280px;' +
  'padding:12px;border-radius:12px;background:#191b1d;color:#fff;font:14px/1.4 system-ui;overflow-wrap:anywhere}' +
  'p:empty{display:none}';

const script = document.currentScript as HTMLScriptElement | null;
if (!script?.src) throw new Error('Load deeptab’s embed.js with <script src>, without type="module".');
const { src, dataset: settings } = script;

let loading: Promise<Package> | undefined;
let failures = 0;

function load(): Promise<Package> {
  // Browsers remember a failed import by its address, so each new try needs another.
  const url = new URL(`cdn/deeptab.js${failures ? `?${failures}` : ''}`, src).href;
  return (loading ??= (import(/* @vite-ignore */ url) as Promise<Package>).catch((cause: unknown) => {
    loading = undefined;
    failures++;
    throw new Error(
      `The chat could not load ${url}. Check the connection, that all of dist/ is served there with CORS, and that the page's script-src allows it.`,
      { cause },
    );
  }));
}

function agentOptions(): AgentOptions {
  const { endpoint, provider, model, skills, name, user, assets, systemPrompt, page } = settings;
  return {
    name: name || undefined,
    user: user || undefined,
    model: {
      baseURL: endpoint || undefined,
      provider: (provider || undefined) as 'openai' | undefined,
      id: model || undefined,
    },
    skills: skills?.match(/\S+/g)?.map((url) => url.replace(/,$/, '')),
    // A worker from the site's own files also runs where the page's policy forbids blobs.
    assets: assets || (new URL(src).origin === origin ? new URL('.', src).href : undefined),
    systemPrompt,
    page: page === 'read' ? page : page === '' || page === 'true',
  };
}

let agent: Agent | undefined;

async function start(): Promise<Agent> {
  const { createAgent } = await load();
  return (agent ??= createAgent(agentOptions()));
}

async function createChat(): Promise<DeeptabChat> {
  const agent = await start();
  const chat = document.createElement('deeptab-chat');
  chat.mode = 'floating';
  for (const name of CHAT_SETTINGS) if (settings[name]) chat.setAttribute(name, settings[name]);
  chat.agent = agent;
  return chat;
}

function drawLauncher(): void {
  if (document.querySelector(`${LAUNCHER},deeptab-chat[mode=floating]`)) return;
  const host = document.createElement(LAUNCHER);
  const root = host.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`:host{display:contents}${LAUNCHER_CSS}${FAILURE_CSS}`);
  root.adoptedStyleSheets = [sheet];

  const failure = root.appendChild(document.createElement('p'));
  failure.role = 'alert';
  const button = root.appendChild(document.createElement('button'));
  button.className = 'launcher';
  button.ariaLabel = settings.label || (isKorean(settings.locale, document.body) ? '채팅 열기' : 'Open chat');
  const svg = button.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'svg'));
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.appendChild(document.createElementNS(svg.namespaceURI, 'path')).setAttribute('d', LAUNCHER_ICON);

  // A failure to warm is reported on the click.
  button.onpointerenter = button.onfocus = () =>
    start()
      .then((agent) => agent.warm())
      .catch(() => {});
  async function open(focus: boolean) {
    try {
      const chat = await createChat();
      if (!host.isConnected) return;
      chat.strings = { open: button.ariaLabel! };
      chat.open = true;
      host.replaceWith(chat);
      await chat.updateComplete;
      if (focus) chat.focus();
    } catch (error) {
      failure.textContent = (error as Error).message;
    }
  }
  button.onclick = () => open(true);
  document.body.append(host);
  if (runMark()) void open(false);
}

async function drawInline(): Promise<void> {
  const place = document.createElement('p');
  if (document.body.contains(script)) script!.after(place);
  else document.body.append(place);
  try {
    place.replaceWith(await createChat());
  } catch (error) {
    place.textContent = (error as Error).message;
  }
}

// An element with the id "deeptab" is a global of that name too.
if (!globalThis.deeptab?.load) globalThis.deeptab = { load };

if (Object.keys(settings).some((name) => /key$/i.test(name))) {
  console.error(
    'deeptab takes no key in HTML, where every visitor can read it. Revoke that key and use data-endpoint.',
  );
}

// Frameworks and proxies put data- attributes of their own on scripts, so only ours count.
if ([...AGENT_SETTINGS, ...CHAT_SETTINGS].some((name) => name in settings)) {
  const draw = settings.mode === 'inline' ? () => void drawInline() : drawLauncher;
  if (document.body) draw();
  else document.addEventListener('DOMContentLoaded', draw);
}
