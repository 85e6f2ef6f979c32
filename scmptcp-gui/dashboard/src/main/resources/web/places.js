// Switches and links in words: the chosen one, the busiest, and those that are drained.

import { byId, empty, h, hops, show } from './dom.js';
import { count, percent, rate } from './format.js';

/** @import {Network} from './network.js' */
/** @import {Drain, Link} from './shapes.js' */

const MAX_LISTED_LINKS = 30;

/** @param {'drain' | 'restore'} action @param {string} target */
function button(action, target) {
    return h('button', { 'data-action': action, 'data-target': target }, action === 'drain' ? 'Drain' : 'Restore');
}

/** @param {Link} link @param {Network} network */
function load(link, network) {
    const capacity = rate(link.capacityBps) + (link.capacityConfigured ? '' : ' (assumed)');
    const carried = link.source ? rate(link.rateBps) : 'unknown';
    return `${network.linkName(link)}: ${carried} of ${capacity}, ${count(link.flows, 'flow')}`
        + (link.loss >= 0.005 ? `, ${percent(link.loss)} lost` : '');
}

/** @param {string} id @param {Network} network */
function switchFacts(id, network) {
    const hosts = [...network.switchOfHost].filter(([, at]) => at === id).map(([host]) => host);
    const full = hosts.filter((host) => network.fullHosts.has(host)).length;
    const hosted = count(hosts.length, 'host interface') + (full ? `, ${full} with a full link` : '');
    return [
        `${network.name(id)} (${id})`,
        network.switches.get(id)?.up ? hosted : 'Down: it is not connected to ONOS.',
    ];
}

/** @param {Link} link @param {Network} network */
function loadRow(link, network) {
    const share = percent(Math.min(1, link.utilisation));
    return h(`button.plain.load${link.bottleneck ? '.bottleneck' : ''}`,
        { 'data-key': link.id, 'data-place': link.id, title: load(link, network) },
        h('span.path', {}, hops(network.linkName(link))),
        h('svg', { height: 6, 'aria-hidden': 'true' }, h('rect', { height: 6, width: share })),
        h('span.figure', {}, link.bottleneck && '▲ ', share),
        h('span.figure.note', {}, count(link.flows, 'flow')));
}

/**
 * The bar under the map. Its list is the keyboard's way to a place.
 * @param {Network} network @param {Drain[]} drains @param {string} place
 */
export function drawPlace(network, drains, place) {
    const [picker, cable] = [/** @type {HTMLSelectElement} */ (byId('place')), network.cableOf.get(place)];
    /** @param {string} label @param {string[]} ids */
    const group = (label, ids) => h('optgroup', { label },
        ...ids.map((id) => h('option', { 'data-key': id, value: id }, network.placeName(id))));
    show(picker, h('option', { value: '' }, 'Switch or link…'),
        group('Switches', [...network.switches.keys()]), group('Links', network.cables.map(({ id }) => id)));
    const id = cable?.id ?? (network.switches.has(place) ? place : '');
    if (picker.value !== id) {
        picker.value = id;
    }
    const drain = drains.find((each) => each.id === id || (cable && network.cableOf.get(each.id) === cable));
    const facts = cable?.ways.map((way) => load(way, network)) ?? switchFacts(id, network);
    const action = drain ? button('restore', drain.id) : button('drain', id);
    show(byId('place-facts'), ...(id ? [h('div', {}, ...facts.map((fact) => h('p', {}, fact))), action]
        : ['Choose one, here or on the map, to see more.']));
}

/** The busiest, or while the reader aims at the list, the same as before. @param {Network} network */
function listedLinks(network) {
    const list = byId('busiest');
    const shown = [...list.querySelectorAll('.load')]
        .flatMap((row) => network.links.get(row.getAttribute('data-key') ?? '') ?? []);
    /** Bottlenecks count as equal, or they would swap places at every poll. @param {Link} link */
    const urgency = ({ bottleneck, utilisation }) => (bottleneck ? 2 : Math.min(1, utilisation));
    const busy = network.cables.map(({ ways, busier }) => ways.find((way) => way.bottleneck) ?? busier)
        .filter((link) => link.bottleneck || link.utilisation >= 0.005).sort((a, b) => urgency(b) - urgency(a));
    // A finger leaves :hover behind.
    const aiming = (list.matches(':hover') && !matchMedia('(pointer: coarse)').matches)
        || list.querySelector(':focus-visible');
    return { links: aiming && shown.length > 0 ? shown : busy.slice(0, MAX_LISTED_LINKS), total: busy.length };
}

/**
 * A host's own link is full whenever the host sends, and no routing helps that. So those are only counted.
 * @param {Network} network @param {Drain[]} drains
 */
export function drawBusiest(network, drains) {
    const { links, total } = listedLinks(network);
    const notes = [
        total > links.length && `And ${total - links.length} more.`,
        network.fullHosts.size > 0 && `The access link is full at ${count(network.fullHosts.size, 'host interface')}.`,
    ].filter(Boolean);
    show(byId('busiest'),
        ...drains.map(({ id, state, detail }) => h('div.drain', { 'data-key': id },
            h('div', {}, h('strong', {}, network.placeName(id)), h('span.tag', {}, `drain: ${state}`),
                h('p.note', {}, detail)),
            button('restore', id))),
        ...links.map((link) => loadRow(link, network)),
        notes.length > 0 && h('p.aside.note', {}, notes.join(' ')),
        links.length + drains.length + notes.length === 0
            && empty('No load', 'Bottlenecks, busy links and drains are listed here.'));
}
