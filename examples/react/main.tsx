import { StrictMode, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Assistant } from './assistant.js';

function App() {
  // This and the buttons stand in for your own log-in.
  const [user, setUser] = useState<string>();
  return (
    <>
      <button onClick={() => setUser('ada')}>Log in as ada</button>
      <button onClick={() => setUser('grace')}>Log in as grace</button>
      <button onClick={() => setUser(undefined)}>Log out</button>
      <main>{user ? <Assistant key={user} user={user} /> : 'Log in to chat.'}</main>
    </>
  );
}

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
