// Steered UDP and plain TCP. The page treats such a flow as a connection of one subflow, whose id is made of its ends.

import * as api from './api.js';
import { endpoint } from './format.js';

/** @import {Connection, ConnectionPage, Subflow} from './shapes.js' */

const ID = /^(tcp|udp) (\[?(\S+?)\]?:(\d+)) (\S+)$/;
// One port can talk to many peers.
const MAX_FLOWS_OF_PORT = 1000;

/** @param {Subflow} flow @returns {Connection} */
function asConnection(flow) {
    const id = `${flow.protocol} ${endpoint(flow.src, flow.srcPort)} ${endpoint(flow.dst, flow.dstPort)}`;
    return { id, rateBps: flow.rateBps, pinned: flow.pinned, class: flow.class, subflows: [flow] };
}

/** @param {Record<string, string | number>} query @returns {Promise<ConnectionPage>} */
export async function listFlows(query) {
    const { flows, ...page } = await api.flows(query);
    return { ...page, connections: flows.map(asConnection) };
}

/** @param {string} id */
export function isFlow(id) {
    return ID.test(id);
}

/** @param {string} id */
export async function flowDetail(id) {
    const [, protocol = '', src = '', address = '', port = '', dst = ''] = id.match(ID) ?? [];
    const [{ connections }, explanation] = await api.all([
        listFlows({ address, port, limit: MAX_FLOWS_OF_PORT }), api.flowExplanation({ src, dst, protocol }),
    ]);
    const connection = connections.find((each) => each.id === id);
    return connection ? { connection, explanation } : { refusal: explanation.summary };
}
