// The event log and the audit history, newest first.

import { byId, empty, h, show } from './dom.js';
import { clock, day, words } from './format.js';

/** @import {AuditEntry, LogEvent} from './shapes.js' */

/** @param {LogEvent[]} events oldest first */
export function drawEvents(events) {
    show(byId('events'), events.length === 0
        ? empty('No events', 'Moves, bottlenecks, failures and your own actions are logged here.')
        : h('ol', {}, ...[...events].reverse().map(({ number, timeMs, kind, severity, connection, message }) => h(
            `li.event.${severity}`, { 'data-key': number },
            h('time.note', {}, clock(timeMs)),
            h('p', {}, h('strong', {}, `${severity === 'warning' ? '! ' : ''}${words(kind)} `),
                message, ' ',
                connection && h('button.plain.link', { 'data-connection': connection }, 'Show'))))));
}

/** @param {AuditEntry[]} entries oldest first */
export function drawAudit(entries) {
    show(byId('events'), entries.length === 0
        ? empty('No history', 'Actions, changes of settings and warnings are kept here, across restarts.')
        : h('ol', {}, ...[...entries].reverse().map(({ timeMs, kind, name, message, failure }) => h(
            `li.event.audit${failure || kind === 'warning' ? '.warning' : ''}`,
            { 'data-key': `${timeMs} ${kind} ${name}` },
            h('time.note', {}, day(timeMs), h('br'), clock(timeMs)),
            h('p', {}, h('strong', {}, `${words(kind)} `), message)))));
}
