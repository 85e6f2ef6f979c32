// The network on a map of the Earth. It has a canvas of its own, since Cytoscape.js is too slow for thousands of
// switches that all move, and cannot take a link out at one edge and in at the other.

import { byId, onClick, show } from './dom.js';
import { count } from './format.js';
import { loadLand } from './land.js';
import { FONT_FAMILY } from './map-style.js';
import { around, LINE_PX, Room } from './room.js';
import { sceneOf } from './world-scene.js';

/** @import {Spot} from './geo.js' */
/** @import {Box, Segment, Size} from './room.js' */
/** @import {Line, Mark, Pen, Subject} from './world-scene.js' */

const ZOOM_STEP = 1.3;
const MAX_PX_PER_DEG = 100_000;
const MIN_FITTED_DEG = 0.01;
const PAN_PX = 60;
const REACH_PX = 8;
const GRID_DEG = 30;
const MIN_FRAME_MS = 100;
const MAX_FRAME_MS = 2000;
const MIN_OUTLINED_PX = 3;
const MIN_SQUEEZE = 0.5;

export class WorldMap {
    #canvas = /** @type {HTMLCanvasElement} */ (byId('world'));
    /** @type {Subject | null} */
    #subject = null;
    /** @type {{lines: Line[], marks: Mark[]}} */
    #scene = { lines: [], marks: [] };
    /** @type {Spot[][] | null} */
    #land = null;
    /** A degree of longitude is `squeeze` times one of latitude, so that a region keeps its shape. */
    #view = { lon: 0, lat: 0, pxPerDeg: 1, squeeze: 1, width: 0, height: 0 };
    /** Once the reader has zoomed or panned, the view is theirs. */
    #steered = false;
    #timer = 0;

    /** @param {(place: string) => void} choose gets a switch's or link's id, or nothing for the background */
    constructor(choose) {
        const canvas = this.#canvas;
        let draggedPx = 0;
        canvas.addEventListener('pointerdown', ({ pointerId }) => {
            draggedPx = 0;
            canvas.setPointerCapture(pointerId);
        });
        canvas.addEventListener('pointermove', ({ pointerId, movementX, movementY }) => {
            if (canvas.hasPointerCapture(pointerId)) {
                draggedPx += Math.hypot(movementX, movementY);
                this.#steer(1, movementX, movementY);
            }
        });
        canvas.addEventListener('click', (at) => draggedPx < REACH_PX && choose(this.#find(at.offsetX, at.offsetY)));
        canvas.addEventListener('wheel', (event) => {
            event.preventDefault();
            const { width, height, pxPerDeg } = this.#view;
            const factor = Math.min(ZOOM_STEP ** -Math.sign(event.deltaY), MAX_PX_PER_DEG / pxPerDeg);
            const [x, y] = [event.offsetX - width / 2, event.offsetY - height / 2];
            this.#steer(factor, (1 - factor) * x, (1 - factor) * y);
        }, { passive: false });
        canvas.addEventListener('keydown', (event) => {
            const way = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
            if (way) {
                event.preventDefault();
                this.#steer(1, ...way.map((part) => part * PAN_PX));
            }
        });
        onClick('zoom', (way) => {
            this.#steer(way === 'in' ? ZOOM_STEP : 1 / ZOOM_STEP);
            this.#steered = way !== 'fit' && !canvas.hidden;
        });
        new ResizeObserver(() => this.#paintIn(0)).observe(canvas);
    }

    /** @param {Subject} subject */
    draw(subject) {
        const { network, sky } = this.#subject = subject;
        if (!this.#land) {
            this.#land = [];
            loadLand().then((land) => {
                this.#land = land;
                this.#paintIn(0);
            }, () => show(byId('credit'), 'No land outline'));
        }
        const unplaced = network.switches.size - sky.place(network).size;
        show(byId('map-note'), [
            network.switchCount(unplaced ? `${unplaced} without coordinates` : ''),
            count(network.cables.length, 'link'), sky.sites.length > 0 && count(sky.sites.length, 'site'),
        ].filter(Boolean).join(', '));
        show(byId('map-empty'));
        this.#paintIn(0);
    }

    /** @param {number} delayMs */
    #paintIn(delayMs) {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#paint(), delayMs);
    }

    /** @param {number} factor of the zoom @param {number} rightPx @param {number} downPx */
    #steer(factor, rightPx = 0, downPx = 0) {
        const view = this.#view;
        view.pxPerDeg = Math.min(MAX_PX_PER_DEG, view.pxPerDeg * factor);
        view.lon -= rightPx / view.pxPerDeg / view.squeeze;
        view.lat += downPx / view.pxPerDeg;
        this.#steered ||= factor !== 1 || rightPx !== 0 || downPx !== 0;
        this.#paintIn(0);
    }

    /** Fits what stands still, or the Earth if anything moves, and keeps the Earth in view. @param {Subject} subject */
    #frame({ network, sky }) {
        const view = Object.assign(this.#view, { width: this.#canvas.clientWidth, height: this.#canvas.clientHeight });
        if (!this.#steered) {
            const spots = sky.orbits.size ? [{ lon: -180, lat: -90 }, { lon: 180, lat: 90 }]
                : [...sky.place(network).values(), ...sky.sites];
            const [lonSpan = 0, latSpan = 0] = /** @type {const} */ (['lon', 'lat']).map((axis) => {
                const values = spots.map((spot) => spot[axis]);
                view[axis] = (Math.max(...values) + Math.min(...values)) / 2;
                return 1.15 * Math.max(MIN_FITTED_DEG, Math.max(...values) - Math.min(...values));
            });
            view.squeeze = lonSpan > 180 ? 1 : Math.max(MIN_SQUEEZE, Math.cos(view.lat * Math.PI / 180));
            view.pxPerDeg = Math.min(view.width / lonSpan / view.squeeze, view.height / latSpan);
        }
        view.pxPerDeg = Math.max(view.pxPerDeg, Math.min(view.width / 360, view.height / 180));
        /** @param {number} value @param {number} limit */
        const within = (value, limit) => Math.max(-Math.max(0, limit), Math.min(Math.max(0, limit), value));
        view.lon = within(view.lon, 180 - view.width / 2 / view.pxPerDeg / view.squeeze);
        view.lat = within(view.lat, 90 - view.height / 2 / view.pxPerDeg);
    }

    /** @param {Spot} spot @returns {[number, number]} */
    #pixel({ lon, lat }) {
        const { width, height, pxPerDeg, squeeze, ...centre } = this.#view;
        return [width / 2 + (lon - centre.lon) * pxPerDeg * squeeze, height / 2 - (lat - centre.lat) * pxPerDeg];
    }

    /** @param {Spot[][]} lines @param {number} shiftPx */
    #path(lines, shiftPx = 0) {
        const path = new Path2D();
        lines.forEach((line) => line.forEach((spot, index) => {
            const [x, y] = this.#pixel(spot);
            path[index ? 'lineTo' : 'moveTo'](x + shiftPx, y + shiftPx);
        }));
        return path;
    }

    #paint() {
        const [canvas, subject, ink] = [this.#canvas, this.#subject, this.#canvas.getContext('2d')];
        if (!subject || !ink || !canvas.clientWidth || document.hidden) {
            return;
        }
        this.#frame(subject);
        const { width, height, pxPerDeg } = this.#view;
        const { network, sky } = subject;
        const extentPx = sky.orbits.size ? 255 * pxPerDeg : Math.max(width, height);
        this.#scene = sceneOf(subject, extentPx / Math.sqrt(network.switches.size));
        [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
        ink.scale(devicePixelRatio, devicePixelRatio);
        ink.save();
        this.#paintEarth(ink);
        this.#scene.lines.forEach(({ lines, pen }) => this.#stroke(ink, lines, pen));
        ink.restore();
        this.#paintMarks(ink);
        this.#paintLabels(ink);
        if (sky.fastestDegPerS) {
            // As often as a satellite moves by a pixel, and less often if there are many.
            const perPixelMs = 1000 / (sky.fastestDegPerS * pxPerDeg);
            this.#paintIn(Math.min(MAX_FRAME_MS, Math.max(MIN_FRAME_MS, network.switches.size / 2, perPixelMs)));
        }
    }

    /** Also keeps what is painted later to the Earth. @param {CanvasRenderingContext2D} ink */
    #paintEarth(ink) {
        const { pxPerDeg, squeeze } = this.#view;
        ink.rect(...this.#pixel({ lon: -180, lat: 90 }), 360 * pxPerDeg * squeeze, 180 * pxPerDeg);
        ink.fillStyle = '#f2f7fc';
        ink.fill();
        ink.clip();
        ink.fillStyle = '#dfe5dc';
        ink.fill(this.#path(this.#land ?? []), 'evenodd');
        const grid = [];
        for (let deg = -180; deg <= 180; deg += GRID_DEG) {
            grid.push([{ lon: deg, lat: -90 }, { lon: deg, lat: 90 }]);
            grid.push([{ lon: -180, lat: deg }, { lon: 180, lat: deg }]);
        }
        this.#stroke(ink, grid, { colour: '#17324f10', width: 1 });
    }

    /** @param {CanvasRenderingContext2D} ink @param {Spot[][]} lines @param {Pen} pen */
    #stroke(ink, lines, { colour, width, dashes = [], shift }) {
        [ink.strokeStyle, ink.lineWidth] = [colour, width];
        ink.setLineDash(dashes);
        ink.stroke(this.#path(lines, shift));
    }

    /** @param {CanvasRenderingContext2D} ink */
    #paintMarks(ink) {
        for (const mark of this.#scene.marks) {
            const [{ colour, radius, isSite, ring }, [x, y]] = [mark, this.#pixel(mark)];
            ink.fillStyle = colour;
            ink.beginPath();
            ink.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, isSite ? 0 : radius);
            ink.fill();
            if (ring || radius > MIN_OUTLINED_PX) {
                Object.assign(ink, { strokeStyle: ring ?? '#fff', lineWidth: ring ? 2.5 : 1 });
                ink.stroke();
            }
        }
    }

    /** Sites', bottlenecks' and then switches', as far as there is room. @param {CanvasRenderingContext2D} ink */
    #paintLabels(ink) {
        const [{ width, height }, { marks, lines }] = [this.#view, this.#scene];
        /** @param {Spot} spot @param {number} side */
        const box = (spot, side = 0) => {
            const [x, y] = this.#pixel(spot);
            return { x, y, width: side, height: side };
        };
        // A label that dodged every passing satellite would never stand still.
        const moving = this.#subject?.sky.orbits ?? new Map();
        const fixed = marks.filter(({ id }) => !moving.has(id)).map((mark) => box(mark, 2 * mark.radius));
        /** @type {Segment[]} */
        const links = moving.size ? [] : lines.flatMap((line) => line.lines)
            .flatMap(([from, ...rest]) => (from ? [[box(from), box(rest.at(-1) ?? from)]] : []));
        const room = new Room({ x: width / 2, y: height / 2, width, height }, fixed, links);
        Object.assign(ink, { strokeStyle: '#fff', lineWidth: 3.5, lineJoin: 'round', textAlign: 'center' });
        /** @type {(text: string, colour: string, places: (size: Size) => Box[]) => void} */
        const write = (text, colour, places) => {
            const at = room.take(places({ width: ink.measureText(text).width + 2, height: LINE_PX }));
            if (at) {
                ink.fillStyle = colour;
                ink.strokeText(text, at.x, at.y + 4);
                ink.fillText(text, at.x, at.y + 4);
            }
        };
        /** @param {Mark} mark */
        const name = (mark) => write(mark.label, '#1c2733', (size) => around(box(mark, 2 * mark.radius), size, 2));
        ink.font = `12px ${FONT_FAMILY}`;
        marks.filter(({ isSite }) => isSite).forEach(name);
        for (const { label, pen, lines: [spots = []] } of lines) {
            const [a, b] = [spots[Math.floor((spots.length - 1) / 2)], spots[Math.floor(spots.length / 2)]];
            if (label && a && b) {
                const middle = box({ lon: (a.lon + b.lon) / 2, lat: (a.lat + b.lat) / 2 });
                write(label, pen.colour, (size) => [{ ...middle, ...size }, ...around(middle, size, 6)]);
            }
        }
        marks.filter(({ label, isSite }) => label && !isSite).reverse().forEach(name);
    }

    /** The nearest switch within reach, or else a link there. @param {number} x @param {number} y */
    #find(x, y) {
        const [nearest] = this.#scene.marks.filter(({ id }) => id).map((mark) => {
            const [atX, atY] = this.#pixel(mark);
            return { id: mark.id, beyondPx: Math.hypot(atX - x, atY - y) - 2 * mark.radius };
        }).sort((a, b) => a.beyondPx - b.beyondPx);
        const ink = document.createElement('canvas').getContext('2d');
        if (!ink || (nearest && nearest.beyondPx <= 1)) {
            return nearest?.id ?? '';
        }
        ink.lineWidth = REACH_PX;
        const topFirst = [...this.#scene.lines].reverse();
        return topFirst.find(({ id, lines }) => id && ink.isPointInStroke(this.#path(lines), x, y))?.id ?? '';
    }
}
