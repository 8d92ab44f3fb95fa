/** The values of the `anthropic-beta` header that version 1.25 of the SDK declares. */
const DECLARED = `
  admin-ip-allowlist-2026-10-22 admin-user-sign-out-2026-10-08 advisor-tool-2026-03-01 agent-memory-2026-07-22
  analytics-usage-cost-2026-08-24 ce-claude-code-managed-settings-2026-10-06 ce-connectors-2026-09-16
  ce-plugins-2026-09-01 ce-project-tags-2026-10-09 code-execution-2025-05-22 compact-2026-01-12 compact-2026-09-04
  computer-use-2024-10-22 computer-use-2025-01-24 computer-use-2025-11-24 context-1m-2025-08-07
  context-management-2025-06-27 dev-full-thinking-2025-05-14 dreaming-2026-04-21 efs-2026-10-01
  experimental-claude-tag-2026-10-21 fallback-credit-2026-06-01 fallback-credit-2026-07-01 fast-mode-2026-02-01
  google-managed-data-controls-2026-09-01 inline-tools-2026-09-15 interleaved-thinking-2025-05-14
  managed-agents-2026-04-01 mcp-client-2025-04-04 mcp-client-2025-11-20 mcp-client-2026-09-15 mcp-client-2026-11-21
  mcp-tunnels-2026-06-22 message-threads-2026-08-12 mid-conversation-output-config-2026-07-01
  mid-conversation-system-clear-at-2026-08-21 mid-conversation-tool-changes-2026-07-01
  model-context-window-exceeded-2025-08-26 output-128k-2025-02-19 output-300k-2026-03-24
  platform-efs-attestation-2026-11-05 resumption-2026-10-08 server-side-fallback-2026-06-01
  server-side-fallback-2026-07-01 spend-limit-reads-2026-09-26 structured-outputs-2025-11-13 task-budgets-2026-03-13
  telemetry-destinations-2026-08-11 thinking-binding-controls-2026-08-01 thinking-display-titles-2026-12-01
  thinking-display-updates-2026-08-18 thinking-token-count-2026-05-13 user-profiles-2026-03-24
  user-profiles-2026-08-18 user-profiles-2026-09-04 user-profiles-billing-2026-10-01 webhooks-2026-10-07`;

/** Values that it does not declare and the service still takes, mostly for features that have left beta. */
const UNDECLARED = `
  files-api-2025-04-14 fine-grained-tool-streaming-2025-05-14 oauth-2025-04-20 prompt-caching-2024-07-31
  extended-cache-ttl-2025-04-11 pdfs-2024-09-25 token-efficient-tools-2025-02-19`;

/** Every value of `anthropic-beta` that the simulator takes. Any other is rejected. */
export const BETAS = new Set((DECLARED + UNDECLARED).trim().split(/\s+/));
