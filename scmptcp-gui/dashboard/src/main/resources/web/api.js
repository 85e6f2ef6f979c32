// The REST API, at the page's own origin and with the login that the browser holds for it.

/** @import {Connection, ConnectionPage, Drain, Explanation, LogEvent, Observation} from './shapes.js' */
/** @import {Handover, Plan, PlanMap, Sample, Setting, Status, Subflow, Topology} from './shapes.js' */

// From its parts, since fetch refuses an address that has a login in it.
const BASE = new URL('../v1/', location.origin + location.pathname);
const TIMEOUT_MS = 15_000;
const MAX_EVENTS = 100;
const MAX_HANDOVERS = 100;

export class ApiError extends Error {
    /**
     * @param {string} message
     * @param {boolean} refused whether the API works, and this request was at fault
     * @param {string | null} field
     */
    constructor(message, refused, field = null) {
        super(message);
        this.refused = refused;
        this.field = field;
    }
}

/** @param {number} status @param {{message?: string, field?: string | null} | null} answer */
function failure(status, answer) {
    if (status === 401) {
        return new ApiError('ONOS does not accept your login. Reload the page to log in again.', false);
    }
    if (status === 403 && answer?.field === 'user') {
        return new ApiError('Your login may only look, so nothing was changed. Ask for the role admin in ONOS.', true);
    }
    if (!answer?.message) {
        return new ApiError(`ONOS answers, but scMPTCP does not (HTTP ${status}). It may have been stopped.`, false);
    }
    const sentence = answer.message.charAt(0).toUpperCase() + answer.message.slice(1).replace(/\.?$/, '.');
    return new ApiError(sentence, status < 500, answer.field);
}

/**
 * @param {string} method @param {string} path
 * @param {{query?: Record<string, string | number>, body?: object}} parts
 * @returns {Promise<any>}
 */
async function send(method, path, { query = {}, body } = {}) {
    const url = new URL(path, BASE);
    Object.entries(query).forEach(([key, value]) => url.searchParams.set(key, String(value)));
    let response, text;
    try {
        response = await fetch(url, {
            method,
            cache: 'no-store',
            signal: AbortSignal.timeout(TIMEOUT_MS),
            ...(body && { body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } }),
        });
        text = await response.text();
    } catch {
        throw new ApiError(`ONOS does not answer.${method === 'GET' ? '' : ' It may or may not have acted.'}`, false);
    }
    const answer = text && response.headers.get('Content-Type')?.includes('json') ? JSON.parse(text) : null;
    if (!response.ok || (method === 'GET' && !answer)) {
        throw failure(response.status, answer);
    }
    return answer;
}

/**
 * Like Promise.all, but a failure waits for the others, so that the next round does not overlap them.
 * @template {readonly unknown[] | []} T
 * @param {T} requests
 */
export async function all(requests) {
    await Promise.allSettled(requests);
    return Promise.all(requests);
}

/**
 * Makes a refusal an answer, for a panel to show. Only an outage is left a failure.
 * @template T
 * @param {Promise<T>} request
 */
export function orRefusal(request) {
    return request.catch((error) => {
        if (error instanceof ApiError && error.refused) {
            return { refusal: error.message };
        }
        throw error;
    });
}

/** @param {string} id */
const connectionPath = (id) => `connections/${encodeURIComponent(id)}`;
/** @param {Subflow} subflow */
const subflowPath = (subflow) => `${connectionPath(subflow.connection)}/subflows/${subflow.srcPort}`;

/** @returns {Promise<Status>} */
export const status = () => send('GET', 'status');
/** @returns {Promise<Topology>} */
export const topology = () => send('GET', 'topology');
/** @param {number} afterMs @returns {Promise<Sample[]>} */
export const history = async (afterMs) => (await send('GET', 'history', { query: { afterMs } })).samples;
/** @param {string} severity @returns {Promise<LogEvent[]>} */
export const events = async (severity) => (
    await send('GET', 'events', { query: { severity, limit: MAX_EVENTS } })).events;
/** @returns {Promise<Drain[]>} */
export const drains = async () => (await send('GET', 'drains')).drains;
/** @returns {Promise<{timeMs: number, plan: Plan | null}>} */
export const plan = () => send('GET', 'plan');
/** @returns {Promise<PlanMap>} */
export const planMap = () => send('GET', 'plan/map');
/** @returns {Promise<Handover[]>} */
export const handovers = async () => (await send('GET', 'handovers', { query: { limit: MAX_HANDOVERS } })).handovers;
/** @returns {Promise<Observation>} */
export const observation = () => send('GET', 'observation');
/** @returns {Promise<Setting[]>} */
export const settings = async () => (await send('GET', 'settings')).settings;
/** @param {Record<string, string | number>} query @returns {Promise<ConnectionPage>} */
export const connections = (query) => send('GET', 'connections', { query });
/** @param {string} id @returns {Promise<Connection>} */
export const connection = (id) => send('GET', connectionPath(id));
/** @param {string} id @returns {Promise<Explanation>} */
export const explanation = (id) => send('GET', `${connectionPath(id)}/explanation`);
/** @param {Record<string, string>} query @returns {Promise<import('./shapes.js').Prediction>} */
export const whatIf = (query) => send('GET', 'whatif', { query });
export const SCENARIO_URL = new URL('scenario', BASE).href;

/** @param {Record<string, string>} body */
export const configure = (body) => send('PATCH', 'settings', { body });
/** @param {Subflow} subflow @param {number} count */
export const open = (subflow, count) => send('POST', `${subflowPath(subflow)}/open`, { body: { count } });
/** @param {Subflow} subflow */
export const close = (subflow) => send('DELETE', subflowPath(subflow));
/** @param {Subflow} subflow @param {string[]} path */
export const reroute = (subflow, path) => send('POST', `${subflowPath(subflow)}/reroute`, { body: { path } });
/** @param {Subflow} subflow @param {string[]} path */
export const pin = (subflow, path) => send('PUT', `${subflowPath(subflow)}/pin`, { body: { path } });
/** @param {Subflow} subflow */
export const unpin = (subflow) => send('DELETE', `${subflowPath(subflow)}/pin`);
/** @param {string} target */
export const drain = (target) => send('POST', 'drains', { body: { target } });
/** @param {string} target */
export const restore = (target) => send('DELETE', 'drains', { query: { target } });
