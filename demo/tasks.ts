// What the tour does with a skill once it has loaded it.
import type { Skill } from 'deeptab';
import { exampleCommand } from './match.js';
import type { Progress, Step } from './progress.js';
import type { Order } from './shop.js';

/** The last step of a plan. */
export interface Task {
  title: string;
  /** The next reply. One without calls is the last. */
  next(): Step;
}

const CONNECT = 'A script can only quote the skill. Choose **Connect a model** to have the work itself done.';

/** Refunds the order that the request names, with the shop's tools. */
export function refundTask(skill: Skill, { ask, done }: Progress): Task | undefined {
  if (skill.name !== 'returns' || skill.origin !== 'site') return undefined;
  const words = ask.toLowerCase().split(/\W+/);
  const isNamed = ({ id, item }: Order) =>
    `${id} ${item}`
      .toLowerCase()
      .split(' ')
      .some((word) => words.includes(word));
  return {
    title: 'Settle the order',
    next() {
      const [listed, refunded] = [done.get('list_orders'), done.get('refund_order')];
      if (refunded)
        return [`${refunded.output}\n\nThat tool ran in this page, and the shop’s list of orders shows it.`];
      if (!listed) return ['Now it knows the policy. The orders come from a tool of this page.', ['list_orders', {}]];
      const orders = JSON.parse(listed.output) as Order[];
      const [order, other] = orders.filter(isNamed);
      if (!order || other) return [`Ask for a refund of one order: ${orders.map(({ item }) => item).join(', ')}.`];
      const { id, item, price, status } = order;
      if (status !== 'Delivered') return [`Order ${id} is ${status.toLowerCase()}, so the policy allows no refund.`];
      return [`That is order ${id}, ${item}, at ${price}. A refund needs your approval.`, ['refund_order', { id }]];
    },
  };
}

/** Runs the command that the skill gives as its example. */
export function scriptTask(skill: Skill, { done }: Progress): Task | undefined {
  const loaded = done.get('activate_skill');
  const command = exampleCommand(skill, loaded?.output ?? '');
  if (loaded ? !command : !skill.hasScripts) return undefined;
  return {
    title: 'Run its script',
    next() {
      const output = done.get('execute')?.output.trimEnd();
      if (output === undefined) {
        return ['It has a script, which runs unchanged in a sandbox in this tab.', ['execute', { command }]];
      }
      const printed = /^\| ---/m.test(output) ? output : output.replace(/^/gm, '    ');
      return [`The script printed:\n\n${printed}\n\nNo server ran it, and the model never had to read its source.`];
    },
  };
}

/** Writes a file from what the skill says. */
export function briefTask(skill: Skill, progress: Progress): Task {
  return {
    title: 'Write a brief',
    next() {
      const written = progress.done.get('write_file');
      if (written) {
        const kept = 'Open it under **Files**, then reload: the conversation, the skills and the file stay.';
        return [`I wrote \`${String(written.input.file_path)}\`. ${kept}\n\n${CONNECT}`];
      }
      // Each request has a file of its own, so the tour never overwrites an earlier one.
      const file_path = `/workspace/${skill.name}-brief-${Date.now().toString(36).slice(-5)}.md`;
      return ['', ['write_file', { file_path, content: brief(skill, progress) }]];
    },
  };
}

function brief(skill: Skill, { ask, done }: Progress): string {
  const instructions = done.get('activate_skill')?.output ?? '';
  const read = done.get('read_file');
  const headings = [...instructions.replace(/^```[^]*?^```/gm, '').matchAll(/^#{1,3} +(.+)/gm)];
  const opening = (text: string) =>
    text
      .split('\n')
      .slice(0, 12)
      .map((line) => `> ${line.replace(/^ *\d+\t/, '')}`);
  return [
    `# Brief: ${skill.name}`,
    'Written by the scripted tour, from what the tools returned.',
    `## Request\n\n${ask}`,
    `## The skill\n\n${skill.description}`,
    headings.map(([, heading]) => `- ${heading}`).join('\n'),
    read && `## From ${String(read.input.file_path)}\n\n${opening(read.output).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
