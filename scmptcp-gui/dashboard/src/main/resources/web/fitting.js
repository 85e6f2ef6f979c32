// Fits a layout to a panel. Text never shrinks: the layout is stretched or turned, the names are shortened, and at
// last the switches become dots, with a name beside each that has room for one.

import { crosses, LINE_PX, overlap } from './room.js';
import { cut, folded } from './short-names.js';

/** @import {Layout} from './layout.js' */
/** @import {Box, Measure, Point, Size} from './room.js' */
/** @typedef {Size & {label: string}} Plate a switch as a box, with its name inside */
/**
 * @typedef {object} Fit
 * @property {Map<string, Point>} points about the panel's centre
 * @property {number} stepPx between neighbours, roughly
 * @property {boolean} turned whether rows have become columns
 * @property {number} plating the first that fits the panel
 */

const MAX_BOXED_SWITCHES = 150;
const MARGIN_PX = 30;
const DOT_ROOM_PX = 70;
const MAX_LINK_PX = 130;
/** Between the boxes of two switches, and more if a link and its label lie there. */
const GAP_PX = 4;
const LINK_GAP_PX = { x: 44, y: 24 };
/** By how much one axis may be stretched more than the other. */
const MAX_STRETCH = { lattice: 2.2, tiers: Infinity, given: 1.6, free: 2.6 };
const SPREAD_ROUNDS = 40;
const MAX_SPREAD_PX = 76;

/**
 * The ways to box the switches, best first.
 * @param {Map<string, string>} names by id @param {Measure} measure @returns {Map<string, Plate>[]}
 */
export function platings(names, measure) {
    if (names.size > MAX_BOXED_SWITCHES) {
        return [];
    }
    const whole = [...names.values()];
    return [whole, whole.map(folded), cut(whole).map(folded)].map(
        (labels) => new Map([...names.keys()].map((id, index) => {
            const lines = (labels[index] ?? '').split('\n');
            const width = Math.max(36, 14 + Math.max(...lines.map(measure)));
            return [id, { label: lines.join('\n'), width, height: Math.max(28, 6 + LINE_PX * lines.length) }];
        })));
}

/** @param {Layout} layout @param {Map<string, Plate>[]} options as from `platings` @param {Size} size @returns {Fit} */
export function fit(layout, options, size) {
    const turns = layout.kind === 'given' ? [false] : [false, true];
    for (const [plating, plates] of options.entries()) {
        const widest = Math.max(0, ...[...plates.values()].map(({ width }) => width));
        const found = turns.map((turned) => stretch(layout, size, widest, turned))
            .find(({ points }) => haveRoom(layout, points, plates));
        if (found) {
            return { ...found, plating };
        }
    }
    const dots = turns.map((turned) => stretch(layout, size, DOT_ROOM_PX, turned))
        .reduce((best, each) => (each.stepPx > 1.2 * best.stepPx ? each : best));
    return { ...dots, plating: options.length };
}

/**
 * Whether the boxes stay apart, and no link seems to end at a switch that it only passes.
 * @param {Layout} layout @param {Map<string, Point>} points @param {Map<string, Plate>} plates
 */
export function haveRoom({ kind, links }, points, plates) {
    /** @type {Map<string, Box>} */
    const boxes = new Map([...plates].map(([id, plate]) => [id, { ...plate, x: 0, y: 0, ...points.get(id) }]));
    const all = [...boxes.values()];
    return all.every((box, index) => all.slice(index + 1).every((other) => !overlap(box, other, GAP_PX, GAP_PX)))
        && links.map((link) => link.map((id) => boxes.get(id))).every(([a, b]) => !a || !b || a === b
            || (!overlap(a, b, LINK_GAP_PX.x, LINK_GAP_PX.y) && (kind === 'lattice' || kind === 'tiers'
                || all.every((box) => box === a || box === b || !crosses([a, b], box)))));
}

/** @param {Layout} layout @param {Size} size @param {number} boxPx the widest @param {boolean} turned */
function stretch({ kind, points }, size, boxPx, turned) {
    const steps = [...points].map(([id, { x, y }]) => (turned ? { id, x: y, y: x } : { id, x, y }));
    const [xs, ys] = [steps.map(({ x }) => x), steps.map(({ y }) => y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const inner = {
        width: Math.max(1, size.width - Math.max(2 * MARGIN_PX, boxPx + MARGIN_PX / 2)),
        height: Math.max(1, size.height - 2 * MARGIN_PX),
    };
    const mostX = Math.min(inner.width / (right - left), boxPx + MAX_LINK_PX);
    const mostY = Math.min(inner.height / (bottom - top), MARGIN_PX + MAX_LINK_PX);
    const [scaleX, scaleY] = [Math.min(mostX, MAX_STRETCH[kind] * mostY), Math.min(mostY, MAX_STRETCH[kind] * mostX)];
    const fitted = new Map(steps.map(
        ({ id, x, y }) => [id, { x: (x - (left + right) / 2) * scaleX, y: (y - (top + bottom) / 2) * scaleY }]));
    if ((kind === 'free' || kind === 'given') && fitted.size <= MAX_BOXED_SWITCHES) {
        spread([...fitted.values()], inner);
    }
    return { points: fitted, stepPx: Math.min(scaleX, scaleY), turned };
}

/** Pushes apart the switches that crowd each other. @param {Point[]} points about the centre @param {Size} size */
function spread(points, { width, height }) {
    const wanted = Math.min(MAX_SPREAD_PX, 0.75 * Math.sqrt(width * height / points.length));
    /** @param {Point} point @param {number} dx @param {number} dy */
    const push = (point, dx, dy) => {
        point.x = Math.max(-width / 2, Math.min(width / 2, point.x + dx));
        point.y = Math.max(-height / 2, Math.min(height / 2, point.y + dy));
    };
    for (let round = 0; round < SPREAD_ROUNDS; round++) {
        points.forEach((a, index) => points.slice(index + 1).forEach((b) => {
            const [dx, dy] = [b.x - a.x || 1, b.y - a.y];
            const share = (wanted / Math.hypot(dx, dy) - 1) / 4;
            if (share > 0) {
                push(a, -share * dx, -share * dy);
                push(b, share * dx, share * dy);
            }
        }));
    }
}
