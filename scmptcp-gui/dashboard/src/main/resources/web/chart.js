// Throughput over time.

import { byId, empty, h, show } from './dom.js';
import { clock, rate } from './format.js';

/** @import {Sample} from './shapes.js' */

const MARGIN = { left: 74, right: 16, top: 10, bottom: 24 };
const MIN_SPAN_MS = 60_000;
const MIN_TOP_BPS = 1000;
const TICK_ROOM_PX = 90;

/** The least of 1, 2 and 5 times a power of ten that is no less than the value. @param {number} value */
function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/** @param {Sample[]} samples oldest first */
export function drawChart(samples) {
    const [box, first, last] = [byId('chart'), samples[0], samples.at(-1)];
    if (!first || !last || samples.every((sample) => sample.rateBps + sample.mptcpBps === 0)) {
        show(box, empty('No traffic', 'The last ten minutes are drawn here.'));
        return;
    }
    const [width, height] = [box.clientWidth, box.clientHeight];
    const peakBps = Math.max(MIN_TOP_BPS, ...samples.flatMap((sample) => [sample.rateBps, sample.mptcpBps]));
    const stepBps = roundUp(peakBps / 4);
    const steps = Math.ceil(peakBps / stepBps);
    const spanMs = Math.max(MIN_SPAN_MS, last.timeMs - first.timeMs);
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    /** @param {number} timeMs */
    const x = (timeMs) => right - (right - MARGIN.left) * (last.timeMs - timeMs) / spanMs;
    /** @param {number} bps */
    const y = (bps) => bottom - (bottom - MARGIN.top) * bps / (steps * stepBps);
    /** @param {'rateBps' | 'mptcpBps'} field */
    const points = (field) => samples.map((each) => `${x(each.timeMs).toFixed(1)} ${y(each[field]).toFixed(1)}`)
        .join('L');

    const levels = Array.from({ length: steps + 1 }, (_, step) => step * stepBps).flatMap((bps) => [
        h('line.rule', { x1: MARGIN.left, x2: right, y1: y(bps), y2: y(bps) }),
        h('text', { x: MARGIN.left - 8, y: y(bps) + 4, 'text-anchor': 'end' }, rate(bps).replace(/\.0+(?!\d)/, '')),
    ]);
    const tickMs = 1000 * ([15, 30, 60, 120].find((s) => right - x(last.timeMs - 1000 * s) >= TICK_ROOM_PX) ?? 300);
    const lastTickMs = last.timeMs - last.timeMs % tickMs;
    const times = Array.from({ length: Math.ceil(spanMs / tickMs) }, (_, back) => lastTickMs - back * tickMs)
        .filter((timeMs) => x(timeMs) >= MARGIN.left && x(timeMs) < right - MARGIN.right)
        .map((timeMs) => h('text', { x: x(timeMs), y: height - 6, 'text-anchor': 'middle' }, clock(timeMs)));
    const summary = `Now ${rate(last.rateBps)}, with MPTCP at ${rate(last.mptcpBps)}. Peak ${rate(peakBps)}.`;
    show(box, h('svg', { width, height, role: 'img', 'aria-label': summary },
        h('path.all', { d: `M${x(first.timeMs)} ${bottom}L${points('rateBps')}V${bottom}Z` }),
        ...levels, ...times,
        h('path.mptcp', { d: `M${points('mptcpBps')}` })));
}
