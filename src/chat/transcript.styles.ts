import { css } from 'lit';

/** For the rows of the conversation. */
export default css`
  .message {
    display: flex;
    flex-direction: column;
    gap: 6px;
    margin-bottom: 6px;
  }
  .message.user {
    align-items: end;
    margin: 14px 0 0;
  }
  .message:first-child {
    margin-top: 0;
  }
  .markdown {
    padding: 4px 0;
  }
  .bubble {
    max-width: 85%;
    padding: 9px 14px;
    border-radius: var(--_radius);
    background: var(--_surface);
  }
  .step {
    color: var(--_muted);
    font-size: 0.9em;
  }
  .inside {
    max-height: 260px;
    margin: 6px 0;
    padding: 8px 12px;
    overflow: auto;
    border: var(--_line);
    border-radius: 10px;
  }
  .tools {
    display: flex;
    margin: -4px -6px 0;
  }
  .tools .round {
    width: 28px;
    height: 28px;
    font-size: 13px;
  }
  @media (hover: hover) {
    .message:not(:hover, :focus-within, .assistant:last-child) > .tools {
      opacity: 0;
    }
  }
  .note {
    margin: 8px 0;
    text-align: center;
  }
  .queued .bubble {
    border: 1px dashed var(--_muted);
    background: none;
  }
  .queued {
    margin: 8px 0;
  }
  .status {
    display: flex;
    align-items: center;
    gap: 8px;
    color: var(--_muted);
    font-size: 0.9em;
  }
  .status:has(*) {
    min-height: 40px;
  }
  .status .text {
    flex: none;
    font-size: 1em;
  }
`;
