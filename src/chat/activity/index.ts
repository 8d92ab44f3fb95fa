// What the agent is doing. It loads with the first call, plan, file or notice.
import formStyles from '../extras/forms.styles.js';
import activityStyles from './activity.styles.js';

export { notice } from '../extras/notice.js';
export { approvals } from './approvals.js';
export { toolCall } from './calls.js';
export { fileCard } from './file-card.js';
export { plan } from './plan.js';

/** The chat adopts these when this part has loaded. */
export const styles = [formStyles, activityStyles];
