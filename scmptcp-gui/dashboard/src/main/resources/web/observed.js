// What stands in for the connections in the mode `observe`: sFlow's estimates, and their limits.

import { byId, empty, h, show } from './dom.js';
import { endpoint, percent, rate, rateOrUnknown } from './format.js';

/** @import {Observation} from './shapes.js' */

/** @param {Observation} seen */
export function drawObserved(seen) {
    /** @param {string} name @param {string} value */
    const row = (name, value) => h('tr', { 'data-key': name }, h('td', {}, name), h('td', {}, value));
    show(byId('sampled'), seen.flows.length === 0
        ? empty('No MPTCP in the samples', 'Flows are listed once sFlow has sampled their packets.')
        : h('table', {}, h('thead', {}, h('tr', {}, h('th', {}, 'Flow'), h('th', {}, 'Estimate'))),
            h('tbody', {}, ...seen.flows.map(({ src, srcPort, dst, dstPort, rateBps }) => row(
                `${endpoint(src, srcPort)} → ${endpoint(dst, dstPort)}`, rate(rateBps))))));
    show(byId('sight'),
        h('table', {}, h('tbody', {},
            row('All that hosts send', rateOrUnknown(seen.countedBps)),
            row('Multipath TCP', rateOrUnknown(seen.mptcpBps)),
            row('Other TCP', rateOrUnknown(seen.otherTcpBps)),
            row('Not TCP', rateOrUnknown(seen.otherBps)),
            row('Not explained by samples', seen.mptcpBps === null ? 'All' : percent(seen.unexplainedShare)))),
        h('div.lead', {}, h('h4', {}, 'What cannot be seen'),
            ...seen.caveats.map((caveat) => h('p.why', {}, caveat))));
}
