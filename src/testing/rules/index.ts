import type { IncomingHttpHeaders } from 'node:http';
import { findModel, type Model } from '../models.js';
import type { Pauses } from '../pauses.js';
import { readPrompt, type Prompt } from '../prompt.js';
import type { MessagesRequest, SimulatorOptions } from '../types.js';
import { checkContent } from './content.js';
import { checkHeaders } from './headers.js';
import { checkMarkers } from './markers.js';
import { checkMedia } from './media.js';
import { checkPairing } from './pairing.js';
import { checkParameters } from './parameters.js';
import { parseRequest } from './shape.js';
import { checkTools } from './tools.js';
import { checkTurns } from './turns.js';

/** Parses a request, and throws a `Rejection` for the first rule that it breaks. */
export function checkRequest(
  text: string,
  headers: IncomingHttpHeaders,
  options: SimulatorOptions,
  pauses: Pauses,
): { request: MessagesRequest; prompt: Prompt; model: Model } {
  const protocol = checkHeaders(headers, options.apiKey);
  const request = parseRequest(text);
  const model = findModel(request.model, options);
  const prompt = readPrompt(request);
  checkParameters(request, model, protocol);
  checkTools(request);
  checkMarkers(request, prompt);
  checkContent(prompt, protocol);
  checkPairing(request, prompt, protocol);
  checkTurns(request, prompt, model, pauses);
  checkMedia(prompt, model);
  return { request, prompt, model };
}
