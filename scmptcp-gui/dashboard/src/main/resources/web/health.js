// The top of the page: health, totals, warnings, and whether all this is live.

import { byId, h, show } from './dom.js';
import { clock, count, rate, whole } from './format.js';

/** @import {Network} from './network.js' */
/** @import {Sample, Status} from './shapes.js' */

/** @param {Status} status @param {Sample | undefined} now @param {Network} network */
export function drawHealth(status, now, network) {
    const observing = status.mode === 'observe';
    document.body.classList.toggle('observing', observing);
    show(byId('health'), status.health === 'ok' ? h('span.pill.good', {}, '✓ Healthy')
        : h('span.pill.warn', {}, `! ${count(status.problems.length, 'warning')}`));
    show(byId('policy'), status.policy);
    /** @param {string} name @param {string} value */
    const total = (name, value) => h('div', { 'data-key': name }, h('dt', {}, name), h('dd', {}, value));
    show(byId('totals'),
        total('Throughput', rate(now?.rateBps ?? null)),
        !observing && total('Connections', whole(now?.connections ?? 0)),
        !observing && total('Subflows', whole(now?.subflows ?? 0)),
        total('Bottlenecks', whole(status.bottlenecks)),
        total('Hosts', whole(status.hosts)));
    show(byId('notices'),
        observing && h('p.notice.calm', { 'data-key': 'mode' }, h('strong', {}, 'Observing only. '),
            'scMPTCP installs no rules and sends nothing, so no traffic can be moved. It routes once the setting ',
            h('code', {}, 'mode'), ' is ', h('code', {}, 'active'), '.'),
        ...status.problems.map(({ kind, problem, advice }) => h('p.notice.warn', { 'data-key': kind },
            h('strong', {}, `${network.prose(problem)} `), network.prose(advice))));
}

/** @param {Error | null} failure @param {number} heardMs when the figures were last right, or 0 */
export function drawLiveness(failure, heardMs) {
    document.body.classList.toggle('stale', failure !== null);
    show(byId('liveness'), failure ? h('span.pill.bad', {}, '✕ Disconnected') : h('span.pill', {}, '● Live'));
    show(byId('outage'), failure && h('p.notice.bad', {}, h('strong', {}, `${failure.message} `),
        heardMs > 0 && `What you see is from ${clock(heardMs)}. `, 'The page keeps trying.'));
}
