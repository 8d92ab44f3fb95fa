import { deferred } from '../../src/protocol/async.js';
import { call } from './browser.js';

/** A reply that refunds an order, by the call `refund_<order>`. */
export const refund = (id) => call('refund', { id }, `refund_${id}`);

/** The events and outcome of the run that a tab began. */
export const outcome = (tab) => tab.evaluate(() => run);

/** Runs in a page. `workers` then has every worker that it makes. */
export function trackWorkers() {
  window.workers = [];
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      workers.push(this);
    }
  };
}

/**
 * Gives every page of `context` a shop. `await shop(options)` starts an agent with the tool `refund`, and sets `thread`.
 * `heard` gathers what `listen()` subscribes to.
 * It returns the refunds as `<tab>:<order>`, and `gate`, whose promise each refund of the order `slow` waits for.
 */
export async function openShop(context) {
  const refunds = [];
  const gate = deferred();
  await context.exposeFunction('refunded', (tab, id) => {
    refunds.push(`${tab}:${id}`);
    return id === 'slow' ? gate.promise : undefined;
  });
  await context.addInitScript(trackWorkers);
  await context.addInitScript(() => {
    window.shop = async (options) => {
      const run = ({ id }) => refunded(location.hash.slice(1), id).then(() => 'Refunded.');
      await start({ tools: [{ name: 'refund', description: 'Refund an order.', run }], ...options });
      window.thread = agent.thread('t');
      await agent.warm();
    };
    window.heard = [];
    window.listen = () => void thread.subscribe((event) => heard.push(event));
    /** Starts a run, whose events and outcome `await window.run` gives. */
    window.begin = (text) => void (window.run = drain(text ? thread.send(text) : thread.resume()));
  });
  return { refunds, gate };
}

/** Opens a tab with a name, and starts its shop. */
export async function openTab(context, url, name, options) {
  const tab = await context.newPage();
  await tab.goto(`${url}/#${name}`);
  await tab.evaluate((options) => shop(options), options);
  return tab;
}

/** The text of the replies as a screen would show it: deltas, less those that were taken back. */
export function shown(events) {
  let [text, open] = ['', ''];
  for (const event of events.filter(({ parentCallId }) => !parentCallId)) {
    if (event.type === 'text') open += event.delta;
    else if (event.type === 'discard') open = '';
    else if (event.type === 'message' && event.message.role === 'assistant')
      [text, open] = [text + event.message.text, ''];
  }
  return text + open;
}
