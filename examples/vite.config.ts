import { defineConfig } from 'vite';
import { keyRoute } from '../demo/key-route.js';

// Stands in for your server: it serves deeptab's dist/, and relays /api/claude with ANTHROPIC_API_KEY.
export default defineConfig({
  root: import.meta.dirname,
  publicDir: '../dist',
  plugins: [keyRoute()],
  server: { host: '127.0.0.1', cors: false },
});
