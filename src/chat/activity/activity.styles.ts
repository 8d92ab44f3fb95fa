import { css } from 'lit';

/** For tool calls, approvals, the plan and file cards. */
export default css`
  .label {
    flex: none;
    max-width: 70%;
  }
  .subject {
    color: var(--_text);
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
  .source,
  .tail {
    margin: 4px 0;
    color: var(--_text);
    white-space: pre-wrap;
  }
  .path {
    color: var(--_muted);
  }
  .tail {
    display: flex;
    align-items: end;
    max-height: 11em;
    margin: 0;
    margin-inline-start: 23px;
    padding: 6px 10px;
    overflow: clip;
    border-radius: 10px;
    background: var(--_surface);
    font-size: 0.78em;
  }
  .nested {
    margin-inline-start: 7px;
    padding-inline-start: 15px;
    border-inline-start: var(--_line);
  }
  .nested .step {
    font-size: 1em;
  }
  .glimpse,
  .title,
  .skill,
  .file,
  .file > :first-child {
    display: flex;
    align-items: center;
    gap: 8px;
    min-width: 0;
  }
  .file {
    width: min(100%, 340px);
    margin: 2px 0;
    padding: 6px;
    border: var(--_line);
    border-radius: 12px;
    font-size: 0.93em;
  }
  .file > :first-child {
    flex: 1;
    border-radius: 8px;
  }
  .file bdi {
    font-weight: 550;
  }
  .file small {
    flex: none;
    max-width: 5em;
    overflow: hidden;
    text-transform: uppercase;
    white-space: nowrap;
  }
  /* The name already says it to screen readers. */
  .file small::after {
    content: attr(data-kind);
  }
  .tile {
    display: grid;
    flex: none;
    place-items: center;
    width: 34px;
    height: 34px;
    border-radius: 8px;
    background: color-mix(in srgb, var(--_link) 12%, transparent);
    color: var(--_link);
  }
  .ask {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 10px;
    border-color: color-mix(in srgb, var(--_link) 45%, var(--_border));
    box-shadow: 0 2px 12px #00000012;
  }
  /* A shade at the foot tells that there is more to read before deciding. It is covered once the end is in view. */
  .ask .inside {
    margin: 0;
    border: 0;
    background:
      linear-gradient(var(--_surface) 0 0) bottom / 100% 12px no-repeat local,
      linear-gradient(#0000, var(--_muted)) bottom / 100% 12px no-repeat,
      var(--_surface);
  }
  .title .icon,
  .skill {
    color: var(--_link);
  }
  .card .reason {
    margin-top: 2px;
    font-size: 0.93em;
  }
  .others {
    gap: 0;
    margin: -6px -8px;
    font-size: 0.93em;
  }
  .options {
    display: grid;
    gap: 6px;
  }
  .options .text {
    border-radius: 10px;
    text-align: start;
  }
  .skill {
    gap: 5px;
  }
  summary .skill {
    margin-inline-start: auto;
  }
  li.completed {
    color: var(--_muted);
  }
  .paused .icon {
    animation: none;
  }
`;
