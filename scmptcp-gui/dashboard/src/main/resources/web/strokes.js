// How each subflow of the chosen connection is drawn. The dashes tell them apart without the colours.

import { h } from './dom.js';

// No red, which is the bottlenecks'. The lists' lengths have no common factor, so 42 subflows all differ.
const COLOURS = ['#0b6bcb', '#00875f', '#8e44ad', '#b87a00', '#1c2733', '#d0559b'];
const DASHES = [[1, 0], [10, 4], [3, 3], [12, 3, 3, 3], [6, 8], [12, 3, 3, 3, 3, 3], [22, 5]];

/** One that has been told to close may still carry data. @param {import('./shapes.js').Subflow} subflow */
export function isCarried({ state }) {
    return state === 'active' || state === 'closing';
}

/** @param {number} index the subflow's place in its connection */
export function stroke(index) {
    return { colour: COLOURS[index % COLOURS.length] ?? '', dashes: DASHES[index % DASHES.length] ?? [] };
}

/** @param {number} index */
export function swatch(index) {
    const { colour, dashes } = stroke(index);
    return h('svg.swatch', { width: 36, height: 10, 'aria-hidden': 'true' },
        h('line', { x2: 36, y1: 5, y2: 5, stroke: colour, 'stroke-width': 3, 'stroke-dasharray': dashes.join(' ') }));
}
