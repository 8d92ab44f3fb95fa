/** Thrown up through every depth when the run is out of tokens. It ends no subagent's log, so `resume` takes all up again. */
export class Pause extends Error {}
