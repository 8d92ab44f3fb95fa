import { css } from 'lit';

export default css`
  .card {
    margin: 10px 0;
    padding: 12px 14px;
    border: var(--_line);
    border-radius: var(--_radius);
    box-shadow: 0 2px 10px #0000000f;
    font-size: 0.95em;
  }
  .card p {
    margin: 0 0 10px;
  }
  .error {
    border-color: color-mix(in srgb, var(--_danger) 40%, transparent);
    background: color-mix(in srgb, var(--_danger) 7%, transparent);
  }
  .actions,
  .status,
  .tray li {
    display: flex;
    gap: 8px;
  }
  .actions {
    flex-wrap: wrap;
    margin-top: 12px;
  }
  .status {
    align-items: center;
    min-height: 28px;
    color: var(--_muted);
    font-size: 0.9em;
  }
  .tray {
    position: relative;
    margin-bottom: 8px;
    padding: 8px 14px;
    border-radius: var(--_radius);
    background: var(--_surface);
    font-size: 0.9em;
  }
  .tray ul {
    max-height: min(160px, 20vh);
    margin: 6px 0 0;
    padding: 0;
    overflow: auto;
  }
  .tray li {
    padding: 2px 0;
  }
  .tray li .icon {
    margin-top: 2px;
  }
  li.completed {
    color: var(--_muted);
  }
  .paused .icon {
    animation: none;
  }
  .notice {
    padding-inline-end: 40px;
  }
  .notice > button {
    position: absolute;
    inset-block-start: 2px;
    inset-inline-end: 4px;
  }
`;
