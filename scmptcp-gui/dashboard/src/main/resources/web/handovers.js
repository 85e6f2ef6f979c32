// The contact plan's coming handovers, soonest first.

import { byId, empty, h, show } from './dom.js';
import { clock, count, whole, words } from './format.js';

/** @import {Network} from './network.js' */
/** @import {Handover, Plan} from './shapes.js' */

const TONES = { scheduled: '', underWay: '.warn', clear: '.good', blocked: '.bad' };

/** @param {number} ms */
function left(ms) {
    const seconds = Math.floor(ms / 1000);
    const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
    return parts.slice(parts[0] ? 0 : 1).map((part, index) => String(part).padStart(index ? 2 : 1, '0')).join(':');
}

/** @param {Handover} handover @param {Network} network */
function row({ link, switch: at, host, terminal, successorSwitch, endsAtMs, leftMs, flows, stage }, network) {
    const successor = successorSwitch ? network.name(successorSwitch) : 'no successor';
    const who = terminal ?? (network.hosts.find(({ id }) => id === host)?.name || host);
    const name = link ? network.placeName(link) : `${who}: ${network.name(at)} › ${successor}`;
    const place = link ?? at;
    return h('tr', { 'data-key': `${link ?? host} ${endsAtMs}` },
        h('td', {}, network.cableOf.has(place) || network.switches.has(place)
            ? h('button.plain', { 'data-place': place }, name) : name),
        h('td', { title: clock(endsAtMs) }, left(leftMs)),
        h('td', {}, whole(flows)),
        h('td', {}, h(`span.tag${TONES[stage]}`, {}, words(stage))));
}

/** @param {Plan | null} plan @param {Handover[]} handovers @param {Network} network */
export function drawHandovers(plan, handovers, network) {
    document.body.classList.toggle('planned', plan !== null);
    if (!plan) {
        return;
    }
    /** @param {number} timeMs */
    const moment = (timeMs) => new Date(timeMs).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });
    const span = { waiting: 'starts', inForce: 'in force until', expired: 'expired' }[plan.state];
    show(byId('plan'), `Plan of ${count(plan.contacts, 'contact')}, ${span} `
        + moment(plan.state === 'waiting' ? plan.startMs : plan.endMs));
    show(byId('handovers'), handovers.length === 0 ? empty('No handovers', 'The plan ends no more links.')
        : h('table', {},
            h('thead', {}, h('tr', {}, ...['Link', 'Left', 'Flows', 'Stage'].map((name) => h('th', {}, name)))),
            h('tbody', {}, ...handovers.map((handover) => row(handover, network)))));
}
