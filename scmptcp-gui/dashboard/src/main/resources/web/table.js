// The connection table. The server searches, sorts and pages, so the page holds only what it shows.

import { recall, remember } from './address.js';
import { byId, empty, h, onClick, show } from './dom.js';
import { endpoint, rate, whole } from './format.js';
import { isCarried } from './strokes.js';

/** @import {Connection, ConnectionPage} from './shapes.js' */

const PAGE_ROWS = 25;
const TYPING_PAUSE_MS = 200;
/** The columns that sort, and which way. */
const ORDERS = new Map([['src', 'ascending'], ['subflows', 'descending'], ['rate', 'descending']]);

export class ConnectionTable {
    #search = /** @type {HTMLInputElement} */ (byId('search'));
    #show = /** @type {HTMLSelectElement} */ (byId('show'));
    #sort = '';
    #offset = 0;
    #place = {};
    #changed;

    /** @param {() => void} changed called when there is a new `query` */
    constructor(changed) {
        this.#changed = changed;
        this.recall();
        let typing = 0;
        this.#search.addEventListener('input', () => {
            clearTimeout(typing);
            typing = setTimeout(() => this.#turnTo(0), TYPING_PAUSE_MS);
        });
        this.#show.addEventListener('change', () => this.#turnTo(0));
        onClick('page', (step) => this.#turnTo(this.#offset + Number(step) * PAGE_ROWS));
        onClick('sort', (column) => {
            this.#sort = column === this.#sort ? '' : column;
            this.#turnTo(0);
        });
    }

    /** Takes the search, the filter and the sort from the page's address. */
    recall() {
        const before = JSON.stringify([this.#filters, this.#sort]);
        if (this.#search.value.trim() !== recall('search')) {
            this.#search.value = recall('search');
        }
        const offered = [...this.#show.options].some(({ value }) => value === recall('show'));
        this.#show.value = offered ? recall('show') : 'active';
        this.#sort = ORDERS.has(recall('sort')) ? recall('sort') : '';
        this.#offset = before === JSON.stringify([this.#filters, this.#sort]) ? this.#offset : 0;
    }

    /** Unless the reader sorts, what is carried comes first. @returns {Record<string, string | number>} */
    get query() {
        return {
            ...this.#filters, offset: this.#offset, limit: PAGE_ROWS,
            sort: this.#sort || 'state', order: ORDERS.get(this.#sort) === 'descending' ? 'desc' : 'asc',
        };
    }

    /** Whether it lists the flows of no connection. */
    get plain() {
        return ['plain', 'plainHere'].includes(this.#show.value);
    }

    get #filters() {
        const [search, shown] = [this.#search.value.trim(), this.#show.value];
        return {
            ...(search && { search }),
            ...(['active', 'here'].includes(shown) && { state: 'active' }),
            ...{ pinned: { pinned: 'true' }, here: this.#place, plainHere: this.#place }[shown],
        };
    }

    /** Offers to list only what crosses a place. @param {{switch: string} | {link: string} | null} place */
    setPlace(place) {
        const everywhere = { here: 'active', plainHere: 'plain' }[this.#show.value];
        this.#place = place ?? {};
        byId('show-here').toggleAttribute('disabled', !place);
        if (everywhere) {
            this.#show.value = place ? this.#show.value : everywhere;
            this.#turnTo(0);
        }
    }

    /** @param {number} offset */
    #turnTo(offset) {
        this.#offset = Math.max(0, offset);
        const show = this.#show.value;
        remember({ search: this.#search.value.trim(), sort: this.#sort, show: show === 'active' ? '' : show });
        byId('connections').scrollTop = 0;
        this.#changed();
    }

    #nothing() {
        const unlisted = this.#show.value === 'active' ? ' Idle ones are under “All”.' : '';
        if (this.#search.value.trim() || ['pinned', 'here', 'plainHere'].includes(this.#show.value)) {
            return empty('Nothing matches', `Search by address, port, token or switch.${unlisted}`);
        }
        return this.plain ? empty('No flows', 'UDP and plain TCP are listed once they are steered.')
            : empty('No connections', `Each Multipath TCP connection is listed from its handshake on.${unlisted}`);
    }

    /** @param {ConnectionPage | {refusal: string}} page @param {string} chosen a connection's id */
    draw(page, chosen) {
        if ('refusal' in page) {
            show(byId('connections'), empty('The search was refused', page.refusal));
            show(byId('pager'));
            return;
        }
        const { total, offset, connections } = page;
        if (connections.length === 0 && offset > 0 && offset === this.#offset) {
            this.#turnTo(Math.floor((total - 1) / PAGE_ROWS) * PAGE_ROWS);
            return;
        }
        /** @param {string} column @param {string} title */
        const heading = (column, title) => h('th', { 'aria-sort': column === this.#sort && ORDERS.get(column) },
            h('button.plain', { 'data-sort': column }, title));
        show(byId('connections'), total === 0 ? this.#nothing() : h('table', {},
            h('thead', {}, h('tr', {}, heading('src', 'Client → server'),
                this.plain ? h('th', {}, 'Protocol') : heading('subflows', 'Subflows'), heading('rate', 'Rate'))),
            h('tbody', {}, ...connections.map((connection) => row(connection, connection.id === chosen)))));
        const end = offset + connections.length;
        show(byId('pager'),
            h('span', { id: 'range' }, total ? `${whole(offset + 1)}–${whole(end)} of ${whole(total)}` : 'None'),
            h('button', { 'data-page': -1, disabled: offset === 0 }, 'Previous'),
            h('button', { 'data-page': 1, disabled: end >= total }, 'Next'));
    }
}

/** @param {Connection} connection */
export function title({ id, subflows: [first] }) {
    if (!first) {
        return id;
    }
    return first.openedByServer ? `${first.dst} → ${endpoint(first.src, first.srcPort)}`
        : `${first.src} → ${endpoint(first.dst, first.dstPort)}`;
}

/** @param {Connection} connection */
export function classTag({ class: name }) {
    return name && h('span.tag.calm', { title: 'Traffic class' }, name);
}

/** @param {Connection} connection @param {boolean} chosen */
function row(connection, chosen) {
    const { id, subflows, rateBps } = connection;
    const [active, last] = [subflows.filter(isCarried).length, subflows.at(-1)];
    return h('tr', { 'data-key': id, 'data-connection': id, 'aria-current': chosen && 'true' },
        h('td', {}, h('button.plain', {}, title(connection)), classTag(connection),
            connection.pinned && h('span.tag', {}, 'pinned')),
        h('td', {}, last?.connection === null ? last.protocol.toUpperCase() : active ? String(active) : last?.state),
        h('td', {}, rate(rateBps)));
}
