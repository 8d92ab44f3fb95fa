export * from '../../skills/search.js';
