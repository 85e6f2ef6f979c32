// Holds what the page knows and what the reader has chosen, and keeps the views up to date with both.

import { placeQuestion, policyQuestion, subflowQuestion } from './actions.js';
import * as api from './api.js';
import { drawChart } from './chart.js';
import { drawDetail, explanationOf } from './detail.js';
import { ask, toast } from './dialog.js';
import { byId, onClick } from './dom.js';
import { drawEvents } from './events.js';
import { drawHandovers } from './handovers.js';
import { drawHealth, drawLiveness } from './health.js';
import { TopologyMap } from './map.js';
import { Network } from './network.js';
import { drawObserved } from './observed.js';
import { drawBusiest, drawPlace } from './places.js';
import { Poller } from './poller.js';
import { Sky } from './sky.js';
import { ConnectionTable } from './table.js';
import { whatIfQuestion } from './whatif.js';
import { WorldMap } from './world.js';

/** @import {Detail} from './detail.js' */
/** @import {Drain, Handover, Sample} from './shapes.js' */

const HISTORY_MS = 600_000;

const severity = /** @type {HTMLSelectElement} */ (byId('severity'));
const picker = /** @type {HTMLSelectElement} */ (byId('place'));
const view = /** @type {HTMLSelectElement} */ (byId('view'));
const map = new TopologyMap(choosePlace);
const world = new WorldMap(choosePlace);
const table = new ConnectionTable(() => tablePoller.refresh());

let network = new Network();
let sky = new Sky();
/** @type {Handover[]} */
let handovers = [];
let viewChosen = false;
/** @type {Sample[]} */
let samples = [];
/** @type {Drain[]} */
let drains = [];
/** @type {Detail | {refusal: string} | null} */
let detail = null;
let place = '';
let heardMs = 0;

/** The connection is in the address, so that it can be sent to someone. */
function chosenConnection() {
    return new URLSearchParams(location.hash.slice(1)).get('connection') ?? '';
}

/** @param {string} id */
function choosePlace(id) {
    place = id;
    table.setPlace(id ? (network.switches.has(id) ? { switch: id } : { link: id }) : null);
    drawChoices();
}

function drawChoices() {
    drawDetail(detail, network);
    drawPlace(network, drains, place);
    const connection = detail && 'connection' in detail ? detail.connection : null;
    if (chooseView() === 'world') {
        world.draw({ network, sky, handovers, connection, place });
    } else {
        map.draw(network, connection, place);
    }
}

/** The world is offered if any switch has a place on it, and comes first if all have or there are satellites. */
function chooseView() {
    const placed = sky.place(network).size;
    if (!placed || !viewChosen) {
        view.value = placed && (placed === network.switches.size || sky.orbits.size) ? 'world' : 'graph';
    }
    view.hidden = !placed;
    byId('map').hidden = view.value === 'world';
    byId('world').hidden = view.value !== 'world';
    document.body.classList.toggle('worldly', view.value === 'world');
    return view.value;
}

async function askOverview() {
    // The status goes first and alone, so that an outage costs one request a round.
    const status = await api.status();
    const { plan, timeMs } = await api.plan();
    const skewMs = timeMs - Date.now();
    const [topology, history, events, drained, observation, coming, planMap] = await api.all([
        api.topology(), api.history(samples.at(-1)?.timeMs ?? 0), api.events(severity.value), api.drains(),
        status.mode === 'observe' ? api.observation() : null,
        plan ? api.handovers() : [], (plan?.sinceMs ?? null) === sky.sinceMs ? null : api.planMap(),
    ]);
    return { status, topology, history, events, drained, observation, plan, skewMs, coming, planMap };
}

/** @param {Awaited<ReturnType<askOverview>>} answer */
function useOverview({ status, topology, history, events, drained, observation, plan, skewMs, coming, planMap }) {
    [network, drains, handovers, heardMs] = [new Network(topology), drained, coming, Date.now()];
    sky = planMap ? new Sky(planMap) : sky;
    sky.skewMs = skewMs;
    const all = [...samples, ...history];
    samples = all.filter(({ timeMs }) => timeMs > (all.at(-1)?.timeMs ?? 0) - HISTORY_MS);
    drawHealth(status, samples.at(-1), network);
    drawChart(samples);
    drawBusiest(network, drains);
    drawEvents(events, network);
    drawHandovers(plan, handovers, network);
    if (observation) {
        drawObserved(observation, network);
    }
    drawChoices();
}

async function askDetail() {
    const id = chosenConnection();
    if (!id) {
        return null;
    }
    const [connection, explanation] = await api.all([api.connection(id), api.explanation(id)]);
    return { connection, explanation };
}

function settled() {
    drawLiveness(pollers.find(({ failure }) => failure)?.failure ?? null, heardMs);
}

const overviewPoller = new Poller(askOverview, useOverview, settled);
const tablePoller = new Poller(
    () => api.orRefusal(api.connections(table.query)), (page) => table.draw(page, chosenConnection()), settled);
const detailPoller = new Poller(() => api.orRefusal(askDetail()), (answer) => {
    const changed = detail !== answer;
    detail = answer;
    if (changed && heardMs) {
        drawChoices();
    }
}, settled);
/** @type {{failure: Error | null, refresh: () => unknown}[]} */
const pollers = [overviewPoller, tablePoller, detailPoller];

function refresh() {
    pollers.forEach((poller) => poller.refresh());
}

/** @param {string} action @param {DOMStringMap} data */
async function questionFor(action, { target, subflow: index }) {
    if (action === 'policy') {
        return policyQuestion(network);
    }
    if (action === 'whatIf') {
        return whatIfQuestion(place, network);
    }
    if (target) {
        return placeQuestion(action, target, network);
    }
    const known = detail && 'connection' in detail ? detail : null;
    const subflow = known?.connection.subflows[Number(index)];
    return known && subflow && subflowQuestion(action, subflow, explanationOf(known, subflow), network);
}

onClick('action', (action, data) => questionFor(action, data).then(
    (question) => question && ask(question, refresh), (error) => toast(error.message)));
onClick('place', choosePlace);
onClick('connection', (connection) => { location.hash = connection && String(new URLSearchParams({ connection })); });
addEventListener('hashchange', () => [tablePoller, detailPoller].forEach((poller) => poller.refresh()));
picker.addEventListener('change', () => choosePlace(picker.value));
view.addEventListener('change', () => {
    viewChosen = true;
    drawChoices();
});
severity.addEventListener('change', () => overviewPoller.refresh());
document.addEventListener('visibilitychange', refresh);
new ResizeObserver(() => heardMs && drawChart(samples)).observe(byId('chart'));
refresh();
