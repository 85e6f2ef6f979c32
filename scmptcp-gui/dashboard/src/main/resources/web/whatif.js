// What a drain, a failure or another policy would do: a preview for the dialogs of actions, and a dialog of its own.

import * as api from './api.js';
import { field } from './dialog.js';
import { h, show } from './dom.js';
import { rate, whole } from './format.js';
import { policyChoice } from './policies.js';

/** @import {Question} from './dialog.js' */
/** @import {Network} from './network.js' */
/** @import {NamedHost, Prediction, TransferPrediction} from './shapes.js' */

/** @typedef {Record<string, string>} Supposition by `drain`, `fail` and `policy`; an empty value supposes nothing */

const MAX_ROWS = 100;
/** A smaller fall in the total is within the prediction's error. */
const NOTABLE_SHARE = 0.9;
const EFFECTS = {
    cutOff: ['.bad', 'Cut off'], stuck: ['.warn', 'No other way'], moved: ['.calm', 'Moves'], stays: ['', 'Same path'],
};

/** @param {Prediction} prediction */
function tone({ cutOff, cutOffHosts, stuck, dependentHosts, rateBps, predictedBps }) {
    if (cutOff || cutOffHosts.length) {
        return 'bad';
    }
    return stuck || dependentHosts.length || predictedBps < rateBps * NOTABLE_SHARE ? 'warn' : 'calm';
}

/** @param {string} title @param {string[]} headings @param {Element[]} rows @param {number} total */
function table(title, headings, rows, total) {
    return total > 0 && h('table', { 'data-key': title },
        h('thead', {}, h('tr', {}, ...[`${title} (${whole(total)})`, ...headings].map((text) => h('th', {}, text)))),
        h('tbody', {}, ...rows, total > rows.length && h('tr', {},
            h('td.note', { colspan: headings.length + 1 }, `And ${whole(total - rows.length)} more.`))));
}

/** @param {string} title @param {NamedHost[]} hosts @param {Network} network */
function hostTable(title, hosts, network) {
    return table(title, ['At'], hosts.slice(0, MAX_ROWS).map(({ id, name, addresses, location }) => h('tr', {},
        h('td', {}, name ?? addresses[0] ?? id, name && h('span.note', {}, ` ${addresses.join(' ')}`)),
        h('td', {}, network.name(location.slice(0, location.lastIndexOf('/')))))), hosts.length);
}

/** @param {TransferPrediction} transfer @param {Network} network */
function transferRow({ client, server, effect, rateBps, predictedBps, predictedPaths }, network) {
    const [colour, label] = EFFECTS[effect];
    const paths = effect === 'stays' ? [] : [...new Set(predictedPaths.map((path) => network.pathName(path)))];
    return h('tr', {},
        h('td', {}, `${client} → ${server} `, h(`span.tag${colour}`, {}, label),
            ...paths.map((path) => h('p.note', {}, path))),
        h('td', {}, rate(rateBps)), h('td', {}, effect === 'cutOff' ? '–' : rate(predictedBps)));
}

/** @param {Prediction} prediction @param {Network} network */
function details({ cutOffHosts, dependentHosts, transfers, affected, bottlenecks }, network) {
    const links = bottlenecks.slice(0, MAX_ROWS).map(({ id, added, rateBps, predictedBps }) => {
        const link = network.links.get(id);
        return h('tr', {},
            h('td', {}, `${link ? network.linkName(link) : id} `, added && h('span.tag.warn', {}, 'New')),
            h('td', {}, rate(rateBps)), h('td', {}, rate(predictedBps)));
    });
    const tables = [
        hostTable('Host interfaces cut off', cutOffHosts, network),
        hostTable('Host interfaces that depend on it', dependentHosts, network),
        table('Transfers', ['Now', 'Then'], transfers.slice(0, MAX_ROWS).map((each) => transferRow(each, network)),
            affected),
        table('Bottlenecks', ['Now', 'Then'], links, bottlenecks.length),
    ];
    return tables.some(Boolean)
        && h('div.foreseen', { tabindex: 0, role: 'group', 'aria-label': 'Details' }, ...tables);
}

/** @param {Supposition} supposition @param {Network} network */
async function predicted(supposition, network) {
    try {
        const prediction = await api.whatIf(supposition);
        return [h(`p.notice.${tone(prediction)}`, { role: 'status' }, prediction.summary), details(prediction, network),
            ...prediction.caveats.map((caveat) => h('p.note', {}, caveat))];
    } catch (error) {
        const { message } = /** @type {Error} */ (error);
        return [h('p.notice.warn', { role: 'status' }, `There is no prediction. ${message}`)];
    }
}

/**
 * An element that shows the prediction, and follows the controls that the supposition is read from.
 * @param {Network} network @param {() => Supposition} read @param {Element[]} controls
 */
export function preview(network, read, ...controls) {
    const element = h('div.prediction');
    // The server works on one prediction at a time, so a reader who runs through a list must not queue one for each.
    async function update() {
        if (element.ariaBusy) {
            return;
        }
        const supposition = read();
        if (!Object.values(supposition).some(Boolean)) {
            show(element);
            return;
        }
        element.ariaBusy = 'true';
        if (!element.hasChildNodes()) {
            show(element, h('p.notice.calm', { role: 'status' }, 'Working out what would happen…'));
        }
        const children = await predicted(supposition, network);
        element.ariaBusy = null;
        if (JSON.stringify(read()) === JSON.stringify(supposition)) {
            show(element, ...children);
        } else {
            await update();
        }
    }
    controls.forEach((control) => control.addEventListener('change', update));
    update();
    return element;
}

/** What a list has chosen, unless that is how things are. @param {Element} list @param {string} [present] */
export function chosen(list, present) {
    const { value } = /** @type {HTMLSelectElement} */ (list);
    return value === present ? '' : value;
}

/** @param {string} name @param {string} place the one chosen at first @param {Network} network */
function placeList(name, place, network) {
    /** @param {string} label @param {string[]} ids */
    const group = (label, ids) => h('optgroup', { label },
        ...ids.map((id) => h('option', { value: id, selected: id === place }, network.placeName(id))));
    return h('select', { name }, h('option', { value: '' }, 'Nothing'),
        group('Switches', [...network.switches.keys()]), group('Links', network.cables.map(({ id }) => id)));
}

/** @param {string} place the one chosen on the map, if any @param {Network} network @returns {Promise<Question>} */
export async function whatIfQuestion(place, network) {
    const { list: policy, note, present } = await policyChoice();
    const fail = placeList('fail', network.cableOf.get(place)?.id ?? place, network);
    const drain = placeList('drain', '', network);
    const read = () => ({ fail: chosen(fail), drain: chosen(drain), policy: chosen(policy, present) });
    return {
        title: 'What if…',
        text: 'See what would become of the present traffic. Nothing is changed.',
        fields: [
            h('div.suppose', {}, field('This fails', fail), field('This is drained', drain),
                field('The policy is', policy)),
            note,
            preview(network, read, fail, drain, policy),
            h('p.note', {}, h('a', { href: api.SCENARIO_URL, download: 'live.json' }, 'Export a scenario'),
                ' to play the network and its traffic in the simulator.'),
        ],
    };
}
