// Switches and links in words: the chosen one, the busiest, and those that are drained.

import { byId, empty, h, show } from './dom.js';
import { count, percent, rate } from './format.js';
import { switchOf } from './network.js';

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
    return `${network.linkName(link)}: ${rate(link.rateBps)} of ${capacity}, ${count(link.flows, 'flow')}`
        + (link.loss >= 0.005 ? `, ${percent(link.loss)} lost` : '');
}

/** @param {Link} link @param {Network} network */
function loadRow(link, network) {
    const share = percent(Math.min(1, link.utilisation));
    const place = link.kind === 'betweenSwitches' ? link.id : switchOf(link.src);
    return h(`button.plain.load${link.bottleneck ? '.bottleneck' : ''}`,
        { 'data-key': link.id, 'data-place': place, title: load(link, network) },
        h('span.path', {}, network.linkName(link)),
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
    const facts = cable?.ways.map((way) => load(way, network)) ?? [id, count(network.hostCounts.get(id) ?? 0, 'host')];
    const action = drain ? button('restore', drain.id) : button('drain', id);
    show(byId('place-facts'), ...(id ? [h('div', {}, ...facts.map((fact) => h('p', {}, fact))), action]
        : ['Choose one, here or on the map, to inspect or drain it.']));
}

/** @param {Network} network @param {Drain[]} drains */
export function drawBusiest(network, drains) {
    // A host's own link is full whenever the host sends, and no routing helps that. So it comes after the others.
    /** @param {Link} link */
    const urgency = ({ bottleneck, kind }) => (bottleneck ? 1 + Number(kind === 'betweenSwitches') : 0);
    const links = [...network.links.values()]
        .filter((link) => link.bottleneck || (link.kind === 'betweenSwitches' && link.utilisation >= 0.005))
        .sort((a, b) => urgency(b) - urgency(a) || b.utilisation - a.utilisation);
    show(byId('busiest'),
        ...drains.map(({ id, state, detail }) => h('div.drain', { 'data-key': id },
            h('div', {}, h('strong', {}, network.placeName(id)), h('span.tag', {}, `drain: ${state}`),
                h('p.note', {}, network.prose(detail))),
            button('restore', id))),
        ...links.slice(0, MAX_LISTED_LINKS).map((link) => loadRow(link, network)),
        links.length > MAX_LISTED_LINKS && h('p.lead.note', {}, `And ${links.length - MAX_LISTED_LINKS} more.`),
        links.length + drains.length === 0 && empty('No load', 'Bottlenecks, busy links and drains are listed here.'));
}
