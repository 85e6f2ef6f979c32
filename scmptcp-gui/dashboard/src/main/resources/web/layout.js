// Where the switches go, in steps from one to its neighbour. One browser always draws a network the same.
// A lattice is recognised from its links. Any other network goes by ONOS's gridX and gridY, or longitude and latitude,
// if all its switches have them. Otherwise a tree or a fat-tree is drawn in tiers, and the rest by springs or in rings.

import { findLattice } from './lattice.js';
import { findTiers } from './tiers.js';
import cytoscape from './vendor/cytoscape.js';

/** @import {Network} from './network.js' */
/** @import {Point} from './room.js' */
/**
 * @typedef {object} Layout
 * @property {'lattice' | 'tiers' | 'given' | 'free'} kind
 * @property {string} name
 * @property {Map<string, Point>} points
 * @property {[string, string][]} links
 */

// The springs take time in the square of the switches, and hold up the page meanwhile.
const MAX_SPRUNG_SWITCHES = 150;
const SPRING_STEP = 156;

/** @param {Network} network @returns {Layout} */
export function layOut(network) {
    /** @type {[string, string][]} */
    const links = [...network.cables, ...network.downCables].map(({ a, b }) => [a, b]);
    const linked = new Set(links.flat());
    // A switch without links would spoil the others' pattern.
    const ids = [...network.switches.keys()].filter((id) => linked.has(id));
    const loose = [...network.switches.keys()].filter((id) => !linked.has(id));
    const lattice = findLattice(ids, links);
    if (lattice) {
        const points = new Map([...lattice.cells].map(([id, [x, y]]) => [id, { x, y }]));
        const name = `${lattice.rows} × ${lattice.cols} lattice`;
        return { kind: 'lattice', name, points: above(points, loose), links };
    }
    const given = configured(network);
    if (given) {
        return { kind: 'given', name: '', points: given, links };
    }
    const tiers = findTiers(ids, links);
    const points = above(tiers ? rows(tiers) : sprung(ids, links), loose);
    return { kind: tiers ? 'tiers' : 'free', name: '', points, links };
}

/** Adds rows of loose switches beneath the others. @param {Map<string, Point>} points @param {string[]} loose */
function above(points, loose) {
    const [xs, ys] = [[...points.values()].map(({ x }) => x), [...points.values()].map(({ y }) => y)];
    const [left, right, bottom] = points.size ? [Math.min(...xs), Math.max(...xs), Math.max(...ys)] : [0, 0, 0];
    const cols = Math.max(Math.floor(right - left) + 1, Math.ceil(Math.sqrt(loose.length)));
    loose.forEach((id, index) => points.set(id, { x: left + index % cols, y: bottom + 1 + Math.floor(index / cols) }));
    return points;
}

/** The operator's coordinates, if every switch has its own. @param {Network} network */
function configured(network) {
    const placed = [...network.switches.values()].flatMap(
        ({ id, x, y, geographic }) => (x === null || y === null ? [] : [{ id, x, y: geographic ? -y : y }]));
    if (placed.length < 2 || new Set(placed.map(({ x, y }) => `${x} ${y}`)).size < network.switches.size) {
        return null;
    }
    const extent = Math.max(...[placed.map(({ x }) => x), placed.map(({ y }) => y)].map(
        (values) => Math.max(...values) - Math.min(...values)));
    const scale = 1.3 * Math.sqrt(placed.length) / extent;
    return new Map(placed.map(({ id, x, y }) => [id, { x: x * scale, y: y * scale }]));
}

/** @param {string[][]} tiers */
function rows(tiers) {
    const width = Math.max(...tiers.map(({ length }) => length));
    const rise = Math.max(1, width / tiers.length);
    return new Map(tiers.flatMap((ids, tier) => ids.map(
        (id, index) => /** @type {const} */ ([id, { x: width * (index + 0.5) / ids.length, y: -tier * rise }]))));
}

/**
 * Springs, from a circle rather than from chance; or, for a large network, rings.
 * @param {string[]} ids @param {[string, string][]} links
 */
function sprung(ids, links) {
    const graph = cytoscape({
        headless: true,
        styleEnabled: true,
        elements: [
            ...ids.map((id) => ({ data: { id } })), ...links.map(([source, target]) => ({ data: { source, target } })),
        ],
    });
    const side = SPRING_STEP * Math.sqrt(ids.length);
    const box = { boundingBox: { x1: 0, y1: 0, w: side, h: side }, fit: false };
    if (ids.length > MAX_SPRUNG_SWITCHES) {
        graph.layout({ name: 'breadthfirst', circle: true, ...box }).run();
    } else if (ids.length > 1) {
        graph.layout({ name: 'circle', ...box }).run();
        graph.layout({ name: 'cose', animate: false, randomize: false, nodeRepulsion: 400_000, ...box }).run();
    }
    const points = new Map(graph.nodes().map(
        (node) => [node.id(), { x: node.position('x') / SPRING_STEP, y: node.position('y') / SPRING_STEP }]));
    graph.destroy();
    return points;
}
