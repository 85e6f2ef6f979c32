// What stands in for the connections in the mode `observe`: sFlow's estimates, and their limits.

import { byId, empty, h, show } from './dom.js';
import { endpoint, percent, rate } from './format.js';

/** @import {Network} from './network.js' */
/** @import {Observation} from './shapes.js' */

/** @param {Observation} seen @param {Network} network */
export function drawObserved(seen, network) {
    /** @param {string} name @param {string} value */
    const row = (name, value) => h('tr', { 'data-key': name }, h('td', {}, name), h('td', {}, value));
    show(byId('sampled'), seen.flows.length === 0
        ? empty('No MPTCP in the samples', 'Flows are listed once sFlow has sampled their packets.')
        : h('table', {}, h('thead', {}, h('tr', {}, h('th', {}, 'Flow'), h('th', {}, 'Estimate'))),
            h('tbody', {}, ...seen.flows.map(({ src, srcPort, dst, dstPort, rateBps }) => row(
                `${endpoint(src, srcPort)} → ${endpoint(dst, dstPort)}`, rate(rateBps))))));
    show(byId('sight'),
        h('table', {}, h('tbody', {},
            row('All that hosts send', rate(seen.countedBps)),
            row('Multipath TCP', rate(seen.mptcpBps)),
            row('Other TCP', rate(seen.otherTcpBps)),
            row('Not TCP', rate(seen.otherBps)),
            row('Not explained by samples', percent(seen.unexplainedShare)))),
        h('div.lead', {}, h('h4', {}, 'What cannot be seen'),
            ...seen.caveats.map((caveat) => h('p.why', {}, network.prose(caveat)))));
}
