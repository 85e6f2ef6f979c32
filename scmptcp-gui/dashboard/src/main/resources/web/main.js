// Holds what the page knows and what the reader has chosen, and keeps the views up to date with both.

import { placeQuestion, policyQuestion, subflowQuestion } from './actions.js';
import { fragment, recall, remember } from './address.js';
import * as api from './api.js';
import { drawChart, present } from './chart.js';
import { drawDetail, explanationOf } from './detail.js';
import { ask, toast } from './dialog.js';
import { byId, onClick } from './dom.js';
import { drawAudit, drawEvents } from './events.js';
import { drawHandovers } from './handovers.js';
import { drawHealth, drawLiveness } from './health.js';
import { TopologyMap } from './map.js';
import { Network } from './network.js';
import { drawObserved } from './observed.js';
import { drawBusiest, drawPlace } from './places.js';
import { flowDetail, isFlow, listFlows } from './plain-flows.js';
import { Poller } from './poller.js';
import { Sky } from './sky.js';
import { ConnectionTable } from './table.js';
import { whatIfQuestion } from './whatif.js';
import { WorldMap } from './world.js';

/** @import {Detail} from './detail.js' */
/** @import {Drain, Handover, Sample, User} from './shapes.js' */

const HISTORY_MS = 600_000;
// With more, the map takes the width of two panels.
const MAX_NARROW_SWITCHES = 25;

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
/** The controller's clock at the last answer. */
let controllerMs = 0;
/** @type {User | null} */
let user = null;

/** @param {string} id */
function choosePlace(id) {
    place = id;
    remember({ place });
    table.setPlace(id ? (network.switches.has(id) ? { switch: id } : { link: id }) : null);
    drawChoices();
}

/** A place in the address is taken up once the network is known, and only if it is there. */
function followPlace() {
    const wanted = recall('place');
    if (wanted !== place) {
        choosePlace(network.switches.has(wanted) || network.cableOf.has(wanted) ? wanted : '');
    } else {
        drawChoices();
    }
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
    document.body.classList.toggle('orbiting', view.value === 'world' && sky.orbits.size > 0);
    document.body.classList.toggle('wide', view.value === 'world' || network.switches.size > MAX_NARROW_SWITCHES);
    return view.value;
}

async function askOverview() {
    // The status goes first and alone, so that an outage costs one request a round.
    const status = await api.status();
    const { plan, timeMs } = await api.plan();
    const skewMs = timeMs - Date.now();
    const auditing = severity.value === 'audit';
    const [topology, history, events, audit, drained, who, observation, coming, planMap] = await api.all([
        api.topology(), api.history(samples.at(-1)?.timeMs ?? 0), auditing ? [] : api.events(severity.value),
        auditing ? api.audit() : null, api.drains(), user ?? api.user(),
        status.mode === 'observe' ? api.observation() : null,
        plan ? api.handovers() : [], (plan?.sinceMs ?? null) === sky.sinceMs ? null : api.planMap(),
    ]);
    return {
        status, topology, history, events, audit, drained, who, observation, plan, timeMs, skewMs, coming, planMap,
    };
}

/** @param {Awaited<ReturnType<askOverview>>} answer */
function useOverview({
    status, topology, history, events, audit, drained, who, observation, plan, timeMs, skewMs, coming, planMap,
}) {
    [user, controllerMs] = [who, timeMs];
    [network, drains, handovers, heardMs] = [new Network(topology), drained, coming, Date.now()];
    sky = planMap ? new Sky(planMap) : sky;
    sky.skewMs = skewMs;
    const all = [...samples, ...history];
    samples = all.filter((sample) => sample.timeMs > timeMs - HISTORY_MS);
    drawHealth(status, present(samples, timeMs).rateBps, who);
    drawChart(samples, controllerMs);
    drawBusiest(network, drains);
    if (audit) {
        drawAudit(audit);
    } else {
        drawEvents(events);
    }
    drawHandovers(plan, handovers, network);
    if (observation) {
        drawObserved(observation);
    }
    followPlace();
}

async function askDetail() {
    const id = recall('connection');
    if (!id) {
        return null;
    }
    if (isFlow(id)) {
        return flowDetail(id);
    }
    const [connection, explanation] = await api.all([api.connection(id), api.explanation(id)]);
    return { connection, explanation };
}

function settled() {
    drawLiveness(pollers.find(({ failure }) => failure)?.failure ?? null, heardMs);
}

const overviewPoller = new Poller(askOverview, useOverview, settled);
const tablePoller = new Poller(
    () => api.orRefusal((table.plain ? listFlows : api.connections)(table.query)),
    (page) => table.draw(page, recall('connection')), settled);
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
onClick('connection', (connection) => { location.hash = fragment({ connection }); });
addEventListener('hashchange', () => {
    table.recall();
    refresh();
});
picker.addEventListener('change', () => choosePlace(picker.value));
view.addEventListener('change', () => {
    viewChosen = true;
    drawChoices();
});
severity.addEventListener('change', () => overviewPoller.refresh());
document.addEventListener('visibilitychange', refresh);
new ResizeObserver(() => heardMs && drawChart(samples, controllerMs)).observe(byId('chart'));
refresh();
