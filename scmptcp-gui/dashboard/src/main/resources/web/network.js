// The topology, indexed for the views: its two-way links, and names for what the API calls by id.

import { count } from './format.js';
import { withoutShared } from './short-names.js';

/** @import {Link, Topology} from './shapes.js' */

/** @typedef {{id: string, a: string, b: string}} Span a link and its two switches */
/** @typedef {Span & {ways: Link[], busier: Link}} Cable both directions of a link */

const MAX_PLAIN_NAME_CHARS = 12;

/** @param {string} port as `SWITCH/PORT` */
export function switchOf(port) {
    return port.slice(0, port.lastIndexOf('/'));
}

export class Network {
    /** @param {Topology} topology */
    constructor(topology = { switches: [], links: [], downLinks: [], accessLinks: [], hosts: [] }) {
        this.switches = new Map(topology.switches.map((each) => [each.id, each]));
        const ids = [...this.switches.keys()];
        const names = ids.map((id) => this.name(id));
        const shorter = names.some(({ length }) => length > MAX_PLAIN_NAME_CHARS) ? withoutShared(names) : names;
        /** By id, for maps and paths. Long names lose the words that all of them share. */
        this.shortNames = new Map(ids.map((id, index) => [id, shorter[index] ?? id]));
        this.links = new Map([...topology.links, ...topology.accessLinks].map((link) => [link.id, link]));
        /** @type {Map<string, Cable>} by the id of either direction */
        this.cableOf = new Map();
        for (const link of topology.links) {
            const [a, b] = [switchOf(link.src), switchOf(link.dst)];
            const cable = this.cableOf.get(`${link.dst}-${link.src}`) ?? { id: link.id, a, b, ways: [], busier: link };
            cable.ways.push(link);
            cable.busier = link.utilisation > cable.busier.utilisation ? link : cable.busier;
            if (this.switches.has(a) && this.switches.has(b)) {
                this.cableOf.set(link.id, cable);
            }
        }
        this.cables = [...new Set(this.cableOf.values())];
        /** @type {Span[]} */
        this.downCables = topology.downLinks.map(({ id, src, dst }) => ({ id, a: switchOf(src), b: switchOf(dst) }))
            .filter(({ a, b }) => this.switches.has(a) && this.switches.has(b));
        this.hosts = topology.hosts;
        const fullPorts = new Set(topology.accessLinks.filter(({ bottleneck }) => bottleneck).map(({ src }) => src));
        /** The ids of those whose access link is a bottleneck. */
        this.fullHosts = new Set(this.hosts.filter(({ location }) => fullPorts.has(location)).map(({ id }) => id));
        this.switchOfHost = new Map(topology.hosts.map(({ id, location }) => [id, switchOf(location)]));
        /** @type {Map<string, number>} */
        this.hostCounts = new Map();
        for (const id of this.switchOfHost.values()) {
            this.hostCounts.set(id, (this.hostCounts.get(id) ?? 0) + 1);
        }
    }

    /** A switch's name, or its id without the padding. @param {string} id */
    name(id) {
        return this.switches.get(id)?.name || id.replace(/^of:0+(?=.)/, 'of:');
    }

    /** @param {string} id */
    shortName(id) {
        return this.shortNames.get(id) ?? this.name(id);
    }

    /** The name of the host with an address, or else the address. @param {string} address */
    hostName(address) {
        return this.hosts.find(({ addresses }) => addresses.includes(address))?.name || address;
    }

    /** Such as `16 switches (1 down)`. @param {string} remark one more, for the brackets */
    switchCount(remark = '') {
        const down = [...this.switches.values()].filter(({ up }) => !up).length;
        const remarks = [down > 0 && `${down} down`, remark].filter(Boolean).join(', ');
        return count(this.switches.size, 'switch') + (remarks && ` (${remarks})`);
    }

    /** Undoes `shortName`, unless that is ambiguous. The server judges whatever else was typed. @param {string} name */
    idOf(name) {
        const [id, other] = [...this.switches.keys()].filter((each) => this.shortName(each) === name);
        return id && !other ? id : name;
    }

    /** @param {string[]} path */
    pathName(path) {
        return path.map((id) => this.shortName(id)).join(' › ');
    }

    /** @param {Link} link */
    linkName({ kind, src, dst }) {
        const [from, to] = [src, dst].map((port) => this.shortName(switchOf(port)));
        const there = kind === 'betweenSwitches' ? undefined : this.hosts.find(({ location }) => location === src);
        const host = there?.name || there?.addresses[0] || `host on port ${src.slice(src.lastIndexOf('/') + 1)}`;
        return `${kind === 'fromHost' ? host : from} → ${kind === 'toHost' ? host : to}`;
    }

    /** A switch, or both directions of a link. @param {string} id */
    placeName(id) {
        const ends = this.switches.has(id) ? null : id.match(/^(.+)\/\d+-(.+)\/\d+$/);
        const { a, b } = this.cableOf.get(id) ?? { a: ends?.[1], b: ends?.[2] };
        return a && b ? `${this.name(a)} – ${this.name(b)}` : this.name(id);
    }
}
