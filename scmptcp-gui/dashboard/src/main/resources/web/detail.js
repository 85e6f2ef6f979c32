// The chosen connection: its subflows, why each goes where it does, and what can be done to it.

import { byId, empty, h, hops, show } from './dom.js';
import { clock, delay, endpoint, rate } from './format.js';
import { swatch } from './strokes.js';
import { classTag, title } from './table.js';

/** @import {Network} from './network.js' */
/** @import {Connection, Explanation, FlowExplanation, Subflow} from './shapes.js' */
/** @typedef {{connection: Connection, explanation: Explanation}} Detail */

/** @param {Detail} detail @param {Subflow} subflow */
export function explanationOf({ explanation }, { src, srcPort, dst }) {
    return explanation.flows.find((flow) => flow.src === src && flow.srcPort === srcPort && flow.dst === dst);
}

/** @param {Detail | {refusal: string} | null} detail @param {Network} network */
export function drawDetail(detail, network) {
    byId('unchoose').hidden = !detail;
    if (!detail || 'refusal' in detail) {
        show(byId('detail'), detail ? empty('It is not on record', detail.refusal)
            : empty('No connection chosen', 'Choose one to see its subflows on the map, and why they go that way.'));
        return;
    }
    const { connection, explanation } = detail;
    show(byId('detail'), h('div', { 'data-key': connection.id },
        h('div.lead', {},
            h('h3', {}, h('span', {}, title(connection), classTag(connection)),
                h('span.figure', {}, rate(connection.rateBps))),
            hosts(connection, network),
            h('p.note', {}, h('code', {}, connection.id), ` · ${explanation.summary}`)),
        ...connection.subflows.map((each, index) => subflowView(each, index, explanationOf(detail, each), network))));
}

/** The two hosts, if either has a name. @param {Connection} connection @param {Network} network */
function hosts({ subflows: [first] }, network) {
    const addresses = first?.openedByServer ? [first.dst, first.src] : [first?.src ?? '', first?.dst ?? ''];
    const names = addresses.map((address) => network.hostName(address));
    return names.some((name) => !addresses.includes(name)) && h('p.path', {}, names.join(' → '));
}

/** @param {Subflow} subflow @param {number} index @param {FlowExplanation | undefined} why @param {Network} network */
function subflowView(subflow, index, why, network) {
    const { src, srcPort, dst, dstPort, state, pinned } = subflow;
    const ends = `${endpoint(src, srcPort)} → ${endpoint(dst, dstPort)}`;
    /** @param {string} action @param {string} label */
    const button = (action, label) => h('button', { 'data-action': action, 'data-subflow': index }, label);
    return h('details.subflow', { 'data-key': ends, 'data-port': srcPort },
        h('summary', {},
            swatch(index),
            h('span.path', {}, hops(network.pathName(subflow.path)),
                pinned && h('span.tag', {}, 'pinned'), state !== 'active' && h('span.tag', {}, state)),
            h('span.figure', {}, rate(subflow.rateBps)),
            h('span.note', {}, `${ends} · ${delay(subflow.delayMs)}`)),
        !['closing', 'closed', 'refused'].includes(state) && h('div.buttons', {}, button('reroute', 'Reroute'),
            pinned ? button('unpin', 'Unpin') : button('pin', 'Pin'),
            ...(subflow.connection === null ? [] : [button('open', 'Open more'), button('close', 'Close')])),
        ...(why ? reasons(why, network) : []));
}

/** @param {FlowExplanation} why @param {Network} network */
function reasons({ summary, decision, history, alternatives }, network) {
    /** @param {string} head @param {string} aside @param {string} reason */
    const item = (head, aside, reason) => h('li', {},
        h('span.path', {}, hops(head)), h('span.figure.note', {}, aside), h('p.note', {}, reason));
    return [
        h('h4', {}, 'Why this path'),
        h('p.why', {}, decision?.reason ?? summary),
        history.length > 1 && h('h4', {}, 'Why it moved'),
        history.length > 1 && h('ol.reasons.moves', {}, ...[...history].reverse().map(
            ({ timeMs, path, reason }) => item(network.pathName(path), clock(timeMs), reason))),
        alternatives.length > 0 && h('h4', {}, 'Paths not taken, as they are now'),
        alternatives.length > 0 && h('ul.reasons.rejected', {}, ...alternatives.map(
            ({ path, availableBps, reason }) => item(network.pathName(path), rate(availableBps), reason))),
    ];
}
