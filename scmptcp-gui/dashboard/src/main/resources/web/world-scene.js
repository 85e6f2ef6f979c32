// What the world map shows at one moment, apart from how it is painted.

import { arc } from './geo.js';
import { loadLabel } from './map-scene.js';
import { cut } from './short-names.js';
import { isCarried, stroke } from './strokes.js';

/** @import {Spot} from './geo.js' */
/** @import {Cable, Network, Span} from './network.js' */
/** @import {Connection, Handover} from './shapes.js' */
/** @import {Sky} from './sky.js' */

/** @typedef {{colour: string, width: number, dashes?: number[], shift?: number}} Pen its sizes are in pixels */
/** @typedef {{id: string, lines: Spot[][], pen: Pen, label?: string}} Line */
/**
 * @typedef {Spot & {id: string, label: string, colour: string, radius: number, isSite: boolean, ring?: string}} Mark
 */
/**
 * @typedef {object} Subject
 * @property {Network} network
 * @property {Sky} sky
 * @property {Handover[]} handovers
 * @property {Connection | null} connection
 * @property {string} place
 */

const NAVY = '#17324f';
const GREY = '#66768a';
const LOADED = '#8595a8';
const ALARM = '#c2371b';
const CHOSEN = '#f5c542';
const HANDOVER = { colour: '#e08a00', width: 3 };
const ACCESS = { colour: '#0b6bcb', width: 1.5 };
const FULL = { colour: '#b5179e', width: 3 };
const DOWN = { colour: ALARM, width: 1.5, dashes: [5, 4] };
const LANE_PX = 3;
const MIN_LABELLED_GAP_PX = 50;

/** Each list is in the order of painting. @param {Subject} subject @param {number} gapPx between neighbours, roughly */
export function sceneOf({ network, sky, handovers, connection, place }, gapPx) {
    const spots = sky.place(network);
    /** @type {(id: string, from: Spot | undefined, to: Spot | undefined, pen: Pen) => Line[]} */
    const line = (id, from, to, pen) => (from && to ? [{ id, lines: arc(from, to), pen }] : []);
    /** @type {(cable: Span | undefined, pen: Pen) => Line[]} */
    const along = (cable, pen) => (cable ? line(cable.id, spots.get(cable.a), spots.get(cable.b), pen) : []);
    const begun = handovers.filter(({ stage }) => stage !== 'scheduled');
    const leaving = new Set(begun.map(({ host }) => host));
    const ending = new Set(begun.map(({ link }) => network.cableOf.get(link ?? '')));
    const idle = { colour: gapPx < 20 ? '#c3ccd6' : '#a4b0bd', width: 1 };
    const cables = network.cables.flatMap((cable) => along(cable, ending.has(cable) ? HANDOVER : penOf(cable, idle))
        .map((drawn) => (drawn.pen.colour === ALARM ? { ...drawn, label: loadLabel(cable) } : drawn)));
    const sited = new Set(sky.sites.flatMap(({ hosts }) => hosts));
    // A host at a site has a line for its link. Any other has only a ring round its switch.
    const ringed = new Set([...network.fullHosts].filter((host) => !sited.has(host))
        .map((host) => network.switchOfHost.get(host)));
    /** @param {string} host */
    const access = (host) => (leaving.has(host) ? HANDOVER : network.fullHosts.has(host) ? FULL : ACCESS);
    const lines = [
        ...cables.filter(({ pen }) => pen === idle),
        ...network.downCables.flatMap((span) => along({ ...span, id: '' }, DOWN)),
        ...along(network.cableOf.get(place), { colour: CHOSEN, width: 9 }),
        ...cables.filter(({ pen }) => pen !== idle).sort((a, b) => Number(Boolean(a.label)) - Number(Boolean(b.label))),
        ...sky.sites.flatMap((site) => site.hosts.flatMap((host) => line(
            '', site, spots.get(network.switchOfHost.get(host) ?? ''), access(host)))),
        ...(connection?.subflows ?? []).flatMap((subflow, index) => {
            const pen = { ...stroke(index), width: 2.5, shift: LANE_PX * (index % 2 ? 1 : -1) * Math.ceil(index / 2) };
            return isCarried(subflow) ? subflow.links.flatMap((link) => along(network.cableOf.get(link), pen)) : [];
        }),
    ];
    const radius = Math.min(4, Math.max(1.2, gapPx / 16));
    // Satellites' names are many, move, and say little.
    const labelled = gapPx > MIN_LABELLED_GAP_PX * (sky.orbits.size ? 2.5 : 1);
    const briefs = labelled ? cut([...spots.keys()].map((id) => network.shortName(id))) : [];
    /** @type {Mark[]} */
    const marks = [
        ...[...spots].map(([id, spot], index) => {
            const [{ up, drained } = {}, hosted] = [network.switches.get(id), network.hostCounts.has(id)];
            const state = up ? (drained ? ' drained' : '') : ' down';
            return {
                ...spot, id, isSite: false,
                label: (id === place || state ? network.name(id) : briefs[index] ?? '') + state,
                colour: id === place ? CHOSEN : !up ? ALARM : hosted ? NAVY : GREY,
                radius: radius + (id === place ? 4 : hosted || !up ? 1 : 0),
                ring: ringed.has(id) ? FULL.colour : undefined,
            };
        }).sort((a, b) => rank(a) - rank(b)),
        ...sky.sites.map(({ name, lon, lat, hosts }) => ({
            lon, lat, id: '', label: name, radius: 4, isSite: true,
            colour: (hosts.some((host) => network.fullHosts.has(host)) ? FULL : ACCESS).colour,
        })),
    ];
    return { lines, marks };
}

/** What ranks higher is painted later, and labelled first. @param {Mark} mark */
function rank({ colour }) {
    return [GREY, NAVY, ALARM, CHOSEN].indexOf(colour);
}

/** @param {Cable} cable @param {Pen} idle @returns {Pen} */
function penOf({ ways, busier }, idle) {
    if (busier.drained) {
        return { colour: GREY, width: 2, dashes: [2, 4] };
    }
    const [bottleneck, load] = [ways.some((way) => way.bottleneck), Math.min(1, busier.utilisation)];
    return bottleneck || load >= 0.005 ? { colour: bottleneck ? ALARM : LOADED, width: 1.2 + 2.5 * load } : idle;
}
