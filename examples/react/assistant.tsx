import { createAgent, tool, type Agent } from 'deeptab';
import 'deeptab/react';
import { useEffect, useState } from 'react';

/** The chat of one user. Give it `key={user}`, so that no render pairs one user with another's agent. */
export function Assistant({ user }: { user: string }) {
  const [agent, setAgent] = useState<Agent>();

  useEffect(() => {
    const orders = tool({
      name: 'list_orders',
      description: 'Lists the orders of the customer.',
      readOnly: true,
      run: () => [{ customer: user, item: 'fern' }],
    });
    const agent = createAgent({ user, model: { baseURL: '/api/claude' }, tools: [orders] });
    setAgent(agent);
    // Closing ends this user's runs. Their data stays, for when they are back.
    return () => void agent.close();
  }, [user]);

  return <deeptab-chat agent={agent} heading={`Help for ${user}`} />;
}
