// The event log, newest first.

import { byId, empty, h, show } from './dom.js';
import { clock, words } from './format.js';

/** @import {Network} from './network.js' */
/** @import {LogEvent} from './shapes.js' */

/** @param {LogEvent[]} events oldest first @param {Network} network */
export function drawEvents(events, network) {
    show(byId('events'), events.length === 0
        ? empty('No events', 'Moves, bottlenecks, failures and your own actions are logged here.')
        : h('ol', {}, ...[...events].reverse().map(({ number, timeMs, kind, severity, connection, message }) => h(
            `li.event.${severity}`, { 'data-key': number },
            h('time.note', {}, clock(timeMs)),
            h('p', {}, h('strong', {}, `${severity === 'warning' ? '! ' : ''}${words(kind)} `),
                network.prose(message), ' ',
                connection && h('button.plain.link', { 'data-connection': connection }, 'Show'))))));
}
