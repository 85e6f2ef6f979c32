// The operator's actions: what each asks, and what it sends.

import * as api from './api.js';
import { field } from './dialog.js';
import { h } from './dom.js';
import { delay, endpoint, rate } from './format.js';
import { policyChoice } from './policies.js';
import { chosen, preview } from './whatif.js';

/** @import {Question} from './dialog.js' */
/** @import {Network} from './network.js' */
/** @import {FlowExplanation, Subflow} from './shapes.js' */

/** @param {Network} network @returns {Promise<Question>} */
export async function policyQuestion(network) {
    const { list, note, present } = await policyChoice();
    return {
        title: 'Change the policy',
        text: 'New subflows follow it at once. Those that are open stay where they are, unless the policy moves them.',
        verb: 'Change',
        fields: [field('Policy', list), note, preview(network, () => ({ policy: chosen(list, present) }), list)],
        act: (form) => api.configure({ policy: String(form.get('policy')) }),
        done: 'The policy is changed.',
    };
}

/** @param {string} action @param {string} target @param {Network} network @returns {Question} */
export function placeQuestion(action, target, network) {
    const name = network.placeName(target);
    return action === 'drain' ? {
        title: `Drain ${name}`,
        text: 'Traffic that has another way leaves it without loss, and new traffic avoids it until you restore it.',
        verb: 'Drain',
        fields: [preview(network, () => ({ drain: target }))],
        act: () => api.drain(target),
        done: `${name} is draining.`,
    } : {
        title: `Restore ${name}`,
        text: 'Traffic may use it again.',
        verb: 'Restore',
        act: () => api.restore(target),
        done: `${name} is restored.`,
    };
}

/**
 * @param {string} action @param {Subflow} subflow @param {FlowExplanation | undefined} why @param {Network} network
 * @returns {Question | undefined}
 */
export function subflowQuestion(action, subflow, why, network) {
    const noun = subflow.connection === null ? 'flow' : 'subflow';
    const name = `the ${noun} from ${endpoint(subflow.src, subflow.srcPort)}`;
    const options = why?.alternatives ?? [];
    /** @param {string} unnamed what the server does without a path */
    const pathFields = (unnamed) => [
        field('Path', h('select', { name: 'option' }, h('option', { value: -1 }, unnamed),
            ...options.map(({ path, availableBps, delayMs }, value) => h('option', { value },
                `${network.pathName(path)} (${rate(availableBps)}, ${delay(delayMs)})`)))),
        field('Or these switches, in order', h('input', {
            name: 'path', autocomplete: 'off',
            placeholder: network.pathName(subflow.path),
        })),
    ];
    /** @param {FormData} form */
    const pathOf = (form) => {
        const text = String(form.get('path'));
        // A name may hold blanks, so they part names only where nothing else does.
        const typed = text.split(/[,>›]/.test(text) ? /[,>›]/ : /\s/).map((each) => each.trim()).filter(Boolean)
            .map((each) => network.idOf(each));
        return typed.length ? typed : options[Number(form.get('option'))]?.path ?? [];
    };
    /** @type {Record<string, Question>} */
    const questions = {
        reroute: {
            title: `Reroute ${name}`,
            text: 'It moves without loss. The policy may move it again, unless you pin it.',
            verb: 'Reroute',
            fields: pathFields('The one that the policy prefers'),
            act: (form) => api.reroute(subflow, pathOf(form)),
            done: `The ${noun} is being rerouted.`,
        },
        pin: {
            title: `Pin ${name}`,
            text: 'No policy moves or closes it. It leaves the path only while that is down or drained.',
            verb: 'Pin',
            fields: pathFields('Its present one'),
            act: (form) => api.pin(subflow, pathOf(form)),
            done: `The ${noun} is pinned.`,
        },
        unpin: {
            title: `Unpin ${name}`,
            text: 'The policy may move or close it again.',
            verb: 'Unpin',
            act: () => api.unpin(subflow),
            done: `The ${noun} is unpinned.`,
        },
        open: {
            title: 'Open more subflows',
            text: `The host is told to open them between ${subflow.src} and ${subflow.dst}.`,
            verb: 'Open',
            fields: [field('How many', h('input', { name: 'count', type: 'number', min: 1, value: 1 }))],
            act: (form) => api.open(subflow, Number(form.get('count'))),
            done: 'The host is being told to open them.',
        },
        close: {
            title: `Close ${name}`,
            text: 'The host is told to close it. The connection goes on over its other subflows.',
            verb: 'Close it',
            act: () => api.close(subflow),
            done: 'The host is being told to close it.',
        },
    };
    return questions[action];
}
