// Where the switches go. The same network always gets the same picture.
// A lattice is recognised from its links. Any other network goes by ONOS's gridX and gridY, or longitude and latitude,
// if all its switches have them. Otherwise a tree or a fat-tree is drawn in tiers, and the rest by springs or in rings.

import { findLattice } from './lattice.js';
import cytoscape from './vendor/cytoscape.js';

/** @import {Network} from './network.js' */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{name: string, points: Map<string, Point>, isLattice: boolean}} Layout */

export const SPACING = 120;
// A row's labels lie along its links, and need more room.
const COLUMN_SPACING = 150;
const TIER_SPACING = 84;
const MAX_TIERS = 4;
// The springs take time in the square of the switches, and hold up the page meanwhile.
const MAX_SPRUNG_SWITCHES = 150;

/** @param {Network} network @returns {Layout} */
export function layOut(network) {
    const lattice = findLattice([...network.switches.keys()], network.cables.map(({ a, b }) => [a, b]));
    if (lattice) {
        const points = new Map(
            [...lattice.cells].map(([id, [col, row]]) => [id, { x: col * COLUMN_SPACING, y: row * SPACING }]));
        return { name: `${lattice.rows} × ${lattice.cols} lattice`, points, isLattice: true };
    }
    return { name: '', points: configured(network) ?? tiered(network) ?? computed(network), isLattice: false };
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
    const scale = 1.3 * SPACING * Math.sqrt(placed.length) / extent;
    return new Map(placed.map(({ id, x, y }) => [id, { x: x * scale, y: y * scale }]));
}

/**
 * Rows, for a tree, a leaf-spine or a fat-tree: the switches with fewest links are the lowest row, and each link goes
 * up by one.
 * @param {Network} network
 */
function tiered(network) {
    const neighbours = new Map([...network.switches.keys()].map((id) => [id, /** @type {Set<string>} */ (new Set())]));
    for (const { a, b } of network.cables) {
        neighbours.get(a)?.add(b);
        neighbours.get(b)?.add(a);
    }
    const fewest = Math.min(...[...neighbours.values()].map(({ size }) => size));
    /** @type {string[][]} */
    const rows = [];
    let row = [...neighbours].filter(([, { size }]) => size === fewest).map(([id]) => id);
    /** @type {Map<string, number>} */
    const tiers = new Map();
    while (row.length) {
        row.forEach((id) => tiers.set(id, rows.length));
        rows.push(row);
        row = [...new Set(row.flatMap((id) => [...neighbours.get(id) ?? []]))].filter((id) => !tiers.has(id));
    }
    if (rows.length < 2 || rows.length > MAX_TIERS || tiers.size < neighbours.size
            || network.cables.some(({ a, b }) => tiers.get(a) === tiers.get(b))) {
        return null;
    }
    const width = TIER_SPACING * Math.max(...rows.map(({ length }) => length));
    const rise = Math.max(SPACING, width / rows.length / 1.2);
    return new Map(rows.flatMap((ids, tier) => ids.map(
        (id, index) => /** @type {const} */ ([id, { x: width * (index + 0.5) / ids.length, y: -tier * rise }]))));
}

/** Springs, from a circle rather than from chance; or, for a large network, rings. @param {Network} network */
function computed(network) {
    const graph = cytoscape({
        headless: true,
        styleEnabled: true,
        elements: [
            ...[...network.switches.keys()].map((id) => ({ data: { id } })),
            ...network.cables.map(({ id, a, b }) => ({ data: { id, source: a, target: b } })),
        ],
    });
    const side = 1.3 * SPACING * Math.sqrt(network.switches.size);
    const box = { boundingBox: { x1: 0, y1: 0, w: side, h: side }, fit: false };
    if (network.switches.size > MAX_SPRUNG_SWITCHES) {
        graph.layout({ name: 'breadthfirst', circle: true, ...box }).run();
    } else if (network.switches.size > 1) {
        graph.layout({ name: 'circle', ...box }).run();
        graph.layout({ name: 'cose', animate: false, randomize: false, nodeRepulsion: 400_000, ...box }).run();
    }
    const points = new Map(graph.nodes().map((node) => [node.id(), { ...node.position() }]));
    graph.destroy();
    return points;
}
