export * from '../../skills/remote-text.js';
