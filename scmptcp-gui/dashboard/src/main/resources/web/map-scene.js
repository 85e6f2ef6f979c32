// What the graph shows, as elements for Cytoscape.js: switches, links, the chosen connection's subflows, and labels.

import { percent } from './format.js';
import { around, LINE_PX, Room } from './room.js';
import { isCarried, stroke } from './strokes.js';

/** @import {ElementDefinition} from 'cytoscape' */
/** @import {Fit, Plate} from './fitting.js' */
/** @import {Layout} from './layout.js' */
/** @import {Cable, Network, Span} from './network.js' */
/** @import {Box, Measure, Point, Segment} from './room.js' */
/** @import {Connection} from './shapes.js' */
/**
 * @typedef {object} Stage where things are on the screen
 * @property {Layout} layout
 * @property {Fit} fit
 * @property {Map<string, Plate> | undefined} plates if the switches are boxes
 * @property {Map<string, string>} briefNames for beside dots
 * @property {Box} view
 * @property {Measure} measure
 */

const FIRST_LANE_PX = 7;
const LANE_PX = 4.5;
const FULL_SIZE_STEP_PX = 60;
// Closer than this, labels would hide the network.
const MIN_LABELLED_STEP_PX = 26;
const MAX_BEND_PX = 42;
const END_SIZE = { width: 44, height: 15 };
/** How far along its link a label may lie. */
const LABEL_SHARES = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82];

/** @param {Cable} cable */
function isFull({ ways }) {
    return ways.some((way) => way.bottleneck);
}

/** @param {Cable} cable */
export function loadLabel(cable) {
    const { busier } = cable;
    const load = busier.utilisation >= 0.005 && percent(Math.min(1, busier.utilisation));
    return [isFull(cable) && '▲', busier.drained && 'drained', load].filter(Boolean).join(' ');
}

export class MapScene {
    #network;
    #stage;
    /** Lines and dots are finer in a crowd. */
    #weight;
    /** @type {Map<Span, number>} */
    #bends = new Map();
    #room;

    /** @param {Network} network @param {Stage} stage */
    constructor(network, stage) {
        this.#network = network;
        this.#stage = stage;
        this.#weight = Math.max(0.35, Math.min(1, stage.fit.stepPx / FULL_SIZE_STEP_PX));
        const spans = [...network.cables, ...network.downCables];
        this.#bend(spans);
        this.#room = new Room(stage.view, [...network.switches.keys()].map((id) => this.#box(id)),
            spans.filter((span) => !this.#bends.get(span)).map((span) => this.#segment(span)));
    }

    /** Labels get their room in this order. @param {Connection | null} connection @param {string} chosen an id */
    elements(connection, chosen) {
        const { cables, downCables } = this.#network;
        const roomy = this.#stage.fit.stepPx >= MIN_LABELLED_STEP_PX;
        /** @param {Cable} cable */
        const label = (cable) => {
            const whole = this.#linkLabel(cable, loadLabel(cable), isFull(cable) ? 'alarm' : '');
            return whole.length === 0 && isFull(cable) ? this.#linkLabel(cable, '▲', 'alarm') : whole;
        };
        /** @param {Cable} cable */
        const isUrgent = (cable) => cable.id === chosen || (roomy && (cable.busier.drained || isFull(cable)));
        const ends = connection ? this.#ends(connection) : [];
        const taken = connection && new Set(hopsOf(connection, this.#network).map(({ cable }) => cable));
        const urgent = [
            ...cables.filter(isUrgent).flatMap(label),
            ...downCables.filter(({ a, b }) => roomy && [a, b].every((id) => this.#network.switches.get(id)?.up))
                .flatMap((span) => this.#linkLabel(span, 'down', 'alarm')),
        ];
        return [
            ...urgent,
            ...this.#switches(chosen, roomy),
            ...ends,
            ...(connection ? this.#subflows(connection) : []),
            ...cables.map((cable) => this.#cable(cable)),
            ...downCables.map((span) => this.#edge(span, span.id, 'lost', {})),
            // Beside a connection's lanes, the loads of other links would only confuse.
            ...cables.filter((cable) => roomy && !isUrgent(cable) && (!taken?.size || taken.has(cable)))
                .sort((a, b) => b.busier.utilisation - a.busier.utilisation).flatMap(label),
        ];
    }

    /** @param {string} id @returns {Box} */
    #box(id) {
        const { fit, plates } = this.#stage;
        const { width, height } = plates?.get(id) ?? { width: 13 * this.#weight, height: 13 * this.#weight };
        return { x: 0, y: 0, ...fit.points.get(id), width, height };
    }

    /**
     * Between tiers, a link leaves by the side of a box, and so passes under no other.
     * @param {Span} span @returns {Segment}
     */
    #segment({ a, b }) {
        const { layout, fit, plates } = this.#stage;
        /** @type {(from: Box, to: Box) => Point} */
        const end = ({ x, y, width, height }, to) => {
            if (layout.kind !== 'tiers' || !plates) {
                return { x, y };
            }
            return fit.turned ? { x: x + Math.sign(to.x - x) * width / 2, y }
                : { x, y: y + Math.sign(to.y - y) * height / 2 };
        };
        return [end(this.#box(a), this.#box(b)), end(this.#box(b), this.#box(a))];
    }

    /** Bends the links that would hide others: those that close a ring, and parallel ones. @param {Span[]} spans */
    #bend(spans) {
        const { layout, fit } = this.#stage;
        /** @type {Map<string, number>} */
        const seen = new Map();
        for (const span of spans) {
            const [a, b, pair] = [layout.points.get(span.a), layout.points.get(span.b), `${span.a} ${span.b}`];
            const earlier = seen.get(pair) ?? 0;
            seen.set(pair, earlier + 1);
            const closesRing = layout.kind === 'lattice' && a && b && Math.hypot(a.x - b.x, a.y - b.y) > 1.9;
            this.#bends.set(span, (earlier + (closesRing ? 1.3 : 0)) * Math.min(fit.stepPx / 2, MAX_BEND_PX));
        }
    }

    /** @param {string} text */
    #size(text) {
        return { width: this.#stage.measure(text) + 4, height: LINE_PX + 2 };
    }

    /** @param {string} chosen @param {boolean} roomy @returns {ElementDefinition[]} */
    #switches(chosen, roomy) {
        const { plates, briefNames } = this.#stage;
        const switches = [...this.#network.switches.values()].map(({ id, up, drained }) => {
            const state = up ? (drained ? 'drained' : '') : 'down';
            return { id, state, notable: state !== '' || id === chosen };
        });
        return switches.sort((a, b) => Number(b.notable) - Number(a.notable)).map(({ id, state, notable }) => {
            const { x, y, width, height } = this.#box(id);
            const classes = `switch ${this.#network.hostCounts.has(id) ? 'hosted' : ''} ${state}`;
            const data = { id, width, height, label: plates?.get(id)?.label ?? '', right: 0, down: 0 };
            const beside = [!plates && (roomy || notable) && briefNames.get(id), state].filter(Boolean).join(' ');
            const at = beside && this.#room.take(around({ x, y, width, height }, this.#size(beside), 2));
            if (plates) {
                return [{ data, position: { x, y }, classes }, ...(at ? [tag(id, beside, at, state)] : [])];
            }
            const label = at && { label: beside, right: at.x - x, down: at.y - y };
            return [{ data: { ...data, ...label }, position: { x, y }, classes: `${classes} dot` }];
        }).flat();
    }

    /**
     * @param {Span} span @param {string} id @param {string} classes @param {object} data
     * @param {number} asidePx from the link's own line @returns {ElementDefinition}
     */
    #edge(span, id, classes, data, asidePx = 0) {
        const [[from, to], bend] = [this.#segment(span), this.#bends.get(span) ?? 0];
        const angle = Math.atan2(to.y - from.y, to.x - from.x);
        /** @param {Point} end @param {Point} centre */
        const offset = (end, centre) => `${(end.x - centre.x - Math.sin(angle) * asidePx).toFixed(1)}px `
            + `${(end.y - centre.y + Math.cos(angle) * asidePx).toFixed(1)}px`;
        const ends = { from: offset(from, this.#box(span.a)), to: offset(to, this.#box(span.b)) };
        return {
            data: { id, source: span.a, target: span.b, ...ends, bend: bend + asidePx, ...data },
            classes: `line ${classes} ${bend ? 'bent' : ''}`,
        };
    }

    /** @param {Cable} cable */
    #cable(cable) {
        const { id, busier: { utilisation, drained } } = cable;
        const load = Number(Math.min(1, utilisation).toFixed(2));
        const classes = `cable ${isFull(cable) ? 'bottleneck' : ''} ${drained ? 'drained' : ''}`;
        const width = Math.max(drained ? 3 : 1, this.#weight * (1.5 + 4 * load));
        return this.#edge(cable, id, classes, { load, width });
    }

    /** @param {Span} span @param {string} text @param {string} tone */
    #linkLabel(span, text, tone) {
        if (!text) {
            return [];
        }
        const [[from, to], bend, size] = [this.#segment(span), this.#bends.get(span) ?? 0, this.#size(text)];
        const [dx, dy] = [to.x - from.x, to.y - from.y];
        const at = this.#room.take(LABEL_SHARES.map((share) => {
            // A bent link is a quadratic Bézier curve.
            const aside = 2 * share * (1 - share) * bend / (Math.hypot(dx, dy) || 1);
            return { ...size, x: from.x + share * dx - aside * dy, y: from.y + share * dy + aside * dx };
        }));
        return at ? [tag(span.id, text, at, tone)] : [];
    }

    /** Each subflow gets a lane of its own, on alternate sides of a link. @param {Connection} connection */
    #subflows(connection) {
        /** @type {Map<Cable, number>} */
        const used = new Map();
        return hopsOf(connection, this.#network).map(({ cable, index }) => {
            const earlier = used.get(cable) ?? 0;
            used.set(cable, earlier + 1);
            const asidePx = (earlier % 2 ? 1 : -1) * (FIRST_LANE_PX * this.#weight + LANE_PX * Math.floor(earlier / 2));
            return this.#edge(cable, `subflow ${index} on ${cable.id}`, 'subflow', stroke(index), asidePx);
        });
    }

    /** The two hosts, as chips on their switches. @param {Connection} connection @returns {ElementDefinition[]} */
    #ends(connection) {
        const paths = connection.subflows.filter(isCarried)
            .map(({ path, openedByServer }) => (openedByServer ? [...path].reverse() : path));
        return [{ label: 'client', at: 0, side: -1 }, { label: 'server', at: -1, side: 1 }].flatMap((end) => {
            const ids = new Set(paths.map((path) => path.at(end.at) ?? ''));
            return [...ids].filter((id) => this.#network.switches.has(id)).map((id) => {
                const { x, y, height } = this.#box(id);
                const position = { x, y: y + end.side * (height / 2 + (this.#stage.plates ? 5 : END_SIZE.height / 2)) };
                this.#room.reserve({ ...position, ...END_SIZE });
                const data = { id: `${end.label} at ${id}`, label: end.label, ...END_SIZE };
                return { data, position, classes: 'end' };
            });
        });
    }
}

/** Each link of each subflow that is carried. @param {Connection} connection @param {Network} network */
function hopsOf({ subflows }, network) {
    return subflows.flatMap((subflow, index) => (isCarried(subflow) ? subflow.links : [])
        .flatMap((link) => network.cableOf.get(link) ?? []).map((cable) => ({ cable, index })));
}

/**
 * A label that is a node of its own, so that no link is drawn over it.
 * @param {string} place @param {string} label @param {Box} box @param {string} tone @returns {ElementDefinition}
 */
function tag(place, label, { x, y, width, height }, tone) {
    const data = { id: `label of ${place}`, place, label, width, height };
    return { data, position: { x, y }, classes: `tag ${tone}` };
}
