// The topology as a graph, drawn by Cytoscape.js. Zooming moves the switches apart, and text keeps its size.

import { byId, empty, onClick, show } from './dom.js';
import { fit, haveRoom, platings } from './fitting.js';
import { count } from './format.js';
import { layOut } from './layout.js';
import { MapScene } from './map-scene.js';
import { MAP_STYLE, measure } from './map-style.js';
import { Network } from './network.js';
import { cut } from './short-names.js';
import cytoscape from './vendor/cytoscape.js';

/** @import {ElementDefinition} from 'cytoscape' */
/** @import {Fit} from './fitting.js' */
/** @import {Layout} from './layout.js' */
/** @import {Connection} from './shapes.js' */

const ZOOM_STEP = 1.3;
const MIN_SCALE = 0.5;
const MAX_SCALE = 40;
const PAN_PX = 60;
const GESTURE_PAUSE_MS = 150;

export class TopologyMap {
    #graph = cytoscape({
        container: byId('map'), style: MAP_STYLE, autoungrabify: true, autounselectify: true,
        boxSelectionEnabled: false,
        // It paints labels from textures, which blur on a coarse screen.
        pixelRatio: Math.max(2, devicePixelRatio),
    });
    #subject = { network: new Network(), connection: /** @type {Connection | null} */ (null), place: '' };
    /** @type {Layout} */
    #layout = { kind: 'free', name: '', points: new Map(), links: [] };
    /** @type {Set<string>} the switches, their names and the links that the layout was made for */
    #laidOut = new Set();
    /** @type {Fit | null} */
    #fit = null;
    /** How far the reader has zoomed in. */
    #scale = 1;
    /** Once the reader has zoomed or panned, the view is theirs. */
    #steered = false;

    /** @param {(place: string) => void} choose gets a switch's or link's id, or nothing for the background */
    constructor(choose) {
        const [graph, box] = [this.#graph, byId('map')];
        let gesture = 0;
        graph.on('tap', ({ target }) => choose(target === graph ? '' : target.data('place') ?? target.id()));
        graph.on('mouseover', '.switch, .cable', ({ target }) => {
            box.title = this.#subject.network.placeName(target.id());
        });
        graph.on('mouseout', () => box.removeAttribute('title'));
        graph.on('scrollzoom pinchzoom dragpan', () => {
            this.#steered = true;
            clearTimeout(gesture);
            gesture = setTimeout(() => this.#paint(), GESTURE_PAUSE_MS);
        });
        onClick('zoom', (way) => box.hidden || this.#zoom(way));
        box.addEventListener('keydown', (event) => this.#pan(event));
        new ResizeObserver(() => {
            this.#fit = this.#steered ? this.#fit : null;
            this.#paint();
        }).observe(box);
    }

    /** @param {Network} network @param {Connection | null} connection @param {string} place */
    draw(network, connection, place) {
        this.#subject = { network, connection, place };
        const parts = [
            ...[...network.switches.keys()].map((id) => `${id} ${network.name(id)}`),
            ...[...network.cables, ...network.downCables].map(({ a, b }) => [a, b].sort().join(' ')),
        ];
        // What goes down leaves a gap, and moves nothing else.
        if (parts.some((part) => !this.#laidOut.has(part))) {
            [this.#layout, this.#laidOut, this.#fit] = [layOut(network), new Set(parts), null];
        }
        this.#paint();
        show(byId('map-empty'), parts.length === 0
            && empty('No switches', 'Point OpenFlow 1.3 switches at this controller, and they appear here.'));
    }

    #paint() {
        const [graph, layout, { network, connection, place }] = [this.#graph, this.#layout, this.#subject];
        const size = { width: byId('map').clientWidth, height: byId('map').clientHeight };
        if (!size.width) {
            return;
        }
        if (size.width !== graph.width() || size.height !== graph.height()) {
            graph.resize();
        }
        const names = network.shortNames;
        const [options, briefs] = [platings(names, measure), cut([...names.values()])];
        this.#fit ??= fit(layout, options, size);
        // A gesture zooms the picture, which now becomes a scale for the positions alone.
        const scale = this.#scale = this.#steered ? this.#scale * graph.zoom() : 1;
        const pan = this.#steered ? { ...graph.pan() } : { x: size.width / 2, y: size.height / 2 };
        graph.minZoom(Math.min(1, MIN_SCALE / scale)).maxZoom(Math.max(1, MAX_SCALE / scale));
        graph.viewport({ zoom: 1, pan });
        const points = new Map([...this.#fit.points].map(([id, { x, y }]) => [id, { x: x * scale, y: y * scale }]));
        const scene = new MapScene(network, {
            layout, measure,
            fit: { ...this.#fit, points, stepPx: this.#fit.stepPx * scale },
            plates: options.slice(scale > 1 ? 0 : this.#fit.plating).find((plates) => haveRoom(layout, points, plates)),
            briefNames: new Map([...names.keys()].map((id, index) => [id, briefs[index] ?? id])),
            view: { ...size, x: size.width / 2 - pan.x, y: size.height / 2 - pan.y },
        });
        const chosen = network.cableOf.get(place)?.id ?? place;
        const elements = scene.elements(connection, chosen);
        this.#replace(elements, chosen);
        const nameless = !this.#steered && elements.some(({ data }) => names.has(data.id ?? '') && !data.label);
        const sizes = `${network.switchCount()}, ${count(network.cables.length, 'link')}`;
        show(byId('map-note'),
            names.size > 0 && [layout.name, sizes, nameless && 'zoom in for names'].filter(Boolean).join(' · '));
    }

    /** @param {ElementDefinition[]} elements @param {string} chosen */
    #replace(elements, chosen) {
        const graph = this.#graph;
        const wanted = new Set(elements.map(({ data }) => data.id));
        graph.batch(() => {
            graph.elements().filter((element) => !wanted.has(element.id())).remove();
            for (const definition of elements) {
                definition.classes += definition.data.id === chosen ? ' chosen' : '';
                const [text, old] = [JSON.stringify(definition), graph.getElementById(definition.data.id ?? '')];
                // Restyling is what costs, so what has not changed is left alone.
                if (old.empty()) {
                    graph.add(definition).scratch('_drawn', text);
                } else if (old.scratch('_drawn') !== text) {
                    old.data(definition.data).classes(definition.classes ?? '').scratch('_drawn', text);
                    if (definition.position) {
                        old.position(definition.position);
                    }
                }
            }
        });
    }

    /** @param {string} way `in`, `out` or `fit` */
    #zoom(way) {
        const graph = this.#graph;
        this.#steered = way !== 'fit';
        this.#fit = this.#steered ? this.#fit : null;
        const level = graph.zoom() * (way === 'in' ? ZOOM_STEP : 1 / ZOOM_STEP);
        graph.zoom({ level, renderedPosition: { x: graph.width() / 2, y: graph.height() / 2 } });
        this.#paint();
    }

    /** @param {KeyboardEvent} event */
    #pan(event) {
        const [x, y] = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key] ?? [];
        if (x !== undefined && y !== undefined) {
            event.preventDefault();
            this.#steered = true;
            this.#graph.panBy({ x: x * PAN_PX, y: y * PAN_PX });
            this.#paint();
        }
    }
}
