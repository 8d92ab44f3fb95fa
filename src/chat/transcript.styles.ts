import { css } from 'lit';

export default css`
  .message {
    display: flex;
    flex-direction: column;
    gap: 6px;
    margin-bottom: 6px;
  }
  .message.user {
    align-items: end;
    margin: 18px 0;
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
  .subject {
    flex: 0 1000 auto;
    overflow: hidden;
    color: var(--_text);
    text-overflow: ellipsis;
  }
  .inside {
    max-height: 240px;
    margin: 6px 0;
    padding: 8px 12px;
    overflow: auto;
    border: var(--_line);
    border-radius: 10px;
  }
  dl,
  dd {
    margin: 0 0 4px;
  }
  dt {
    color: var(--_muted);
    font-size: 0.85em;
  }
  dd {
    color: var(--_text);
    font: 0.9em/1.5 var(--_mono);
  }
`;
