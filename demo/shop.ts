// A pretend shop: what a site brings to the agent. Its tools run here on the page.
import { tool } from 'deeptab';
import { html, render } from 'lit';

const STORAGE_KEY = 'deeptab-demo-refunds';

const ORDERS = [
  { id: 1043, item: 'Cactus trio', price: '€18.00', status: 'On its way' },
  { id: 1042, item: 'Monstera', price: '€34.00', status: 'Delivered' },
  { id: 1041, item: 'Boston fern', price: '€12.50', status: 'Delivered' },
];

/** An order, as `list_orders` gives it. */
export type Order = (typeof ORDERS)[number];

/** Each order's plant, as an SVG path above a pot. */
const PLANTS: Record<number, string> = {
  1043: 'M20 28V11a2.5 2.5 0 0 1 5 0v17zM13 28V18a2.5 2.5 0 0 1 5 0v10zM27 28v-7a2.2 2.2 0 0 1 4.4 0v7z',
  1042: 'M21.5 28v-5C11 24 8 18 9 11c7 0 11 3 12.5 8C21 10 27 6 35 7c1 9-4 14-12 15v6z',
  1041: 'M22 28C17 20 18 12 22 6c4 6 5 14 0 22c1-8 6-14 13-16 0 8-6 14-13 16c-7-2-13-8-13-16 7 2 12 8 13 16z',
};

/** The shop's help pages, two of whose links are broken for the link-check skill to find. */
export const HELP_PAGES = {
  '/workspace/docs/help.md':
    '# Help\n\n- [Watering](care.md#watering)\n- [Light](care.md#lights)\n- [Repotting](cares.md#repotting)\n',
  '/workspace/docs/care.md':
    '# Care\n\n## Watering\n\nWhen the top of the soil is dry.\n\n## Light\n\nBright, but out of the sun.\n\n## Repotting\n\nIn spring.\n\n[Back to help](help.md)\n',
};

let refunded: number[] = [];
try {
  refunded = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '[]');
} catch {
  // Where storage is blocked, the chat says so.
}

const orders = () => ORDERS.map((order) => (refunded.includes(order.id) ? { ...order, status: 'Refunded' } : order));

function setRefunded(ids: number[]): void {
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(ids));
  refunded = ids;
  showShop();
}

/** `refund_order` is not read-only, so the visitor is asked before it runs. */
export const SHOP_TOOLS = [
  tool({
    name: 'list_orders',
    description: "List the customer's orders, with price and status.",
    readOnly: true,
    run: orders,
  }),
  tool({
    name: 'refund_order',
    description: 'Refund a delivered order in full.',
    input: { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] },
    run({ id }) {
      const order = orders().find((one) => one.id === id);
      if (!order) throw new Error(`There is no order ${id}.`);
      if (order.status !== 'Delivered') throw new Error(`Order ${id} cannot be refunded. Its status: ${order.status}.`);
      setRefunded([...refunded, id]);
      return `Refunded ${order.price} for order ${id}, ${order.item}.`;
    },
  }),
];

/** Draws the orders as they are now. */
export function showShop(): void {
  render(
    html`<h2>Fernery <small>A pretend shop</small></h2>
      <ul class="orders" aria-label="Your orders">
        ${orders().map(
          ({ id, item, price, status }) =>
            html`<li>
              <svg viewBox="0 0 44 44" aria-hidden="true">
                <path d=${PLANTS[id]!} />
                <path d="M12 28h20l-3 11H15z" fill="#cf7d54" />
              </svg>
              <b>${item}</b><span>${price}</span> <small>Order ${id}</small>
              <span class="status" data-status=${status}>${status}</span>
            </li>`,
        )}
      </ul>
      <p>
        The page gives the agent two tools. <code>list_orders</code> runs freely; <code>refund_order</code> waits for
        your approval.
        <button class="link" ?hidden=${refunded.length === 0} @click=${() => setRefunded([])}>Reset the shop</button>
      </p>`,
    document.querySelector<HTMLElement>('#shop')!,
  );
}
