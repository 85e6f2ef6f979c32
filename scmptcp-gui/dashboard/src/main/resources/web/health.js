// The top of the page: health, totals, warnings, and whether all this is live.

import { byId, h, show } from './dom.js';
import { clock, count, rateOrUnknown, whole } from './format.js';

/** @import {Status, User} from './shapes.js' */

/** @param {Status} status @param {number | null} rateBps @param {User} user */
export function drawHealth(status, rateBps, user) {
    const observing = status.mode === 'observe';
    document.body.classList.toggle('observing', observing);
    show(byId('health'), status.health === 'ok' ? h('span.pill.good', {}, '✓ Healthy')
        : h('span.pill.warn', {}, `! ${count(status.problems.length, 'warning')}`));
    document.body.classList.toggle('viewer', !user.admin);
    show(byId('role'), !user.admin
        && h('span.pill.calm', { title: `${user.name} may look. To act takes the role admin in ONOS.` }, 'Viewer'));
    byId('change-policy').toggleAttribute('disabled', !user.admin);
    show(byId('policy'), status.policy);
    /** @param {string} name @param {string} value @param {string} title */
    const total = (name, value, title) => h('div', { 'data-key': name, title }, h('dt', {}, name), h('dd', {}, value));
    show(byId('totals'),
        total('Throughput', rateOrUnknown(rateBps), 'All that hosts send'),
        !observing && total('Connections', whole(status.activeConnections), 'MPTCP connections that are carried now'),
        !observing && total('Subflows', whole(status.subflows), 'Those that have rules'),
        total('Bottlenecks', whole(status.fullLinks), 'Full links between switches, marked ▲'),
        total('Host interfaces', whole(status.hosts), `${whole(status.fullAccessLinks)} with a full link`));
    show(byId('notices'),
        observing && h('p.notice.calm', { 'data-key': 'mode' }, h('strong', {}, 'Observing only. '),
            'scMPTCP installs no rules and sends nothing, so no traffic can be moved. It routes once the setting ',
            h('code', {}, 'mode'), ' is ', h('code', {}, 'active'), '.'),
        ...status.problems.map(({ kind, problem, advice }) => h('p.notice.warn', { 'data-key': kind },
            h('strong', {}, `${problem} `), advice)));
}

/** @param {Error | null} failure @param {number} heardMs when the figures were last right, or 0 */
export function drawLiveness(failure, heardMs) {
    document.body.classList.toggle('stale', failure !== null);
    show(byId('liveness'), failure ? h('span.pill.bad', {}, '✕ Disconnected') : h('span.pill', {}, '● Live'));
    show(byId('outage'), failure && h('p.notice.bad', {}, h('strong', {}, `${failure.message} `),
        heardMs > 0 && `What you see is from ${clock(heardMs)}. `, 'The page keeps trying.'));
}
