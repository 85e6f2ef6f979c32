// Throughput over time.

import { byId, empty, h, show } from './dom.js';
import { clock, rate, rateOrUnknown } from './format.js';

/** @import {Sample} from './shapes.js' */

const MARGIN = { left: 74, right: 16, top: 10, bottom: 24 };
const MIN_SPAN_MS = 60_000;
const MIN_TOP_BPS = 1000;
const TICK_ROOM_PX = 90;
// Samples come every second. A longer pause is time that nobody measured.
const GAP_MS = 3000;

/** The present figures, unless the last sample is old. @param {Sample[]} samples @param {number} nowMs */
export function present(samples, nowMs) {
    const last = samples.at(-1);
    return last && nowMs - last.timeMs <= GAP_MS ? last : { rateBps: null, mptcpBps: null };
}

/** The stretches in which a rate was measured. @param {Sample[]} samples @param {'rateBps' | 'mptcpBps'} field */
function runs(samples, field) {
    /** @type {{timeMs: number, bps: number}[][]} */
    const found = [];
    let lastMs = -Infinity;
    for (const { timeMs, [field]: bps } of samples) {
        if (bps !== null) {
            if (timeMs - lastMs > GAP_MS) {
                found.push([]);
            }
            found.at(-1)?.push({ timeMs, bps });
            lastMs = timeMs;
        }
    }
    return found;
}

/** The least of 1, 2 and 5 times a power of ten that is no less than the value. @param {number} value */
function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/** @param {Sample[]} samples oldest first @param {number} nowMs by the controller's clock */
export function drawChart(samples, nowMs) {
    const [box, first, now] = [byId('chart'), samples[0], present(samples, nowMs)];
    if (!first || samples.every(({ rateBps }) => rateBps === 0)) {
        show(box, empty('No traffic', 'The last ten minutes are drawn here.'));
        return;
    }
    const [width, height] = [box.clientWidth, box.clientHeight];
    const peakBps = Math.max(MIN_TOP_BPS, ...samples.map(({ rateBps }) => rateBps));
    const stepBps = roundUp(peakBps / 4);
    const steps = Math.ceil(peakBps / stepBps);
    const endMs = Math.max(nowMs, samples.at(-1)?.timeMs ?? 0);
    const spanMs = Math.max(MIN_SPAN_MS, endMs - first.timeMs);
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    /** @param {number} timeMs */
    const x = (timeMs) => right - (right - MARGIN.left) * (endMs - timeMs) / spanMs;
    /** @param {number} bps */
    const y = (bps) => bottom - (bottom - MARGIN.top) * bps / (steps * stepBps);
    /** @param {{timeMs: number, bps: number}[]} run */
    const points = (run) => run.map(({ timeMs, bps }) => `${x(timeMs).toFixed(1)} ${y(bps).toFixed(1)}`).join('L');
    const areas = runs(samples, 'rateBps')
        .map((run) => `M${x(run[0]?.timeMs ?? 0)} ${bottom}L${points(run)}V${bottom}Z`);

    const levels = Array.from({ length: steps + 1 }, (_, step) => step * stepBps).flatMap((bps) => [
        h('line.rule', { x1: MARGIN.left, x2: right, y1: y(bps), y2: y(bps) }),
        h('text', { x: MARGIN.left - 8, y: y(bps) + 4, 'text-anchor': 'end' }, rate(bps).replace(/\.0+(?!\d)/, '')),
    ]);
    const tickMs = 1000 * ([15, 30, 60, 120].find((s) => right - x(endMs - 1000 * s) >= TICK_ROOM_PX) ?? 300);
    const lastTickMs = endMs - endMs % tickMs;
    const times = Array.from({ length: Math.ceil(spanMs / tickMs) }, (_, back) => lastTickMs - back * tickMs)
        .filter((timeMs) => x(timeMs) >= MARGIN.left && x(timeMs) < right - MARGIN.right)
        .map((timeMs) => h('text', { x: x(timeMs), y: height - 6, 'text-anchor': 'middle' }, clock(timeMs)));
    const summary = `Now: ${rateOrUnknown(now.rateBps)}. MPTCP: ${rateOrUnknown(now.mptcpBps)}. `
        + `Peak: ${rate(peakBps)}.`;
    show(box, h('svg', { width, height, role: 'img', 'aria-label': summary },
        h('path.all', { d: areas.join('') }),
        ...levels, ...times,
        h('path.mptcp', { d: runs(samples, 'mptcpBps').map((run) => `M${points(run)}`).join('') })));
}
