// Figures as people read them.

const RATE_UNITS = ['bit/s', 'kbit/s', 'Mbit/s', 'Gbit/s', 'Tbit/s'];

/** @param {number | null} bps */
export function rate(bps) {
    if (bps === null) {
        return '–';
    }
    const rounded = Number(Math.round(bps).toPrecision(3));
    const power = Math.min(RATE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, rounded)) / 3));
    return `${power ? (rounded / 1000 ** power).toPrecision(3) : rounded}\u00a0${RATE_UNITS[power]}`;
}

/** For a figure that stands alone, where a dash would say too little. @param {number | null} bps */
export function rateOrUnknown(bps) {
    return bps === null ? 'Unknown' : rate(bps);
}

/** @param {number} share */
export function percent(share) {
    return `${Math.round(share * 100)}%`;
}

/** @param {number} ms */
export function delay(ms) {
    return `${Number(ms.toPrecision(3))}\u00a0ms`;
}

/** @param {number} value */
export function whole(value) {
    return value.toLocaleString('en');
}

/** @param {number} value @param {string} noun */
export function count(value, noun) {
    return `${whole(value)} ${noun}${value === 1 ? '' : noun.endsWith('ch') ? 'es' : 's'}`;
}

/** @param {number} timeMs since 1970 */
export function clock(timeMs) {
    return new Date(timeMs).toLocaleTimeString('en-GB');
}

/** @param {number} timeMs since 1970 */
export function day(timeMs) {
    return new Date(timeMs).toLocaleDateString('en-GB', { day: 'numeric', month: 'short' });
}

/** @param {string} address @param {number} port */
export function endpoint(address, port) {
    return `${address.includes(':') ? `[${address}]` : address}:${port}`;
}

/** Turns `linkDown` into `Link down`. @param {string} name */
export function words(name) {
    return name.charAt(0).toUpperCase() + name.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}
