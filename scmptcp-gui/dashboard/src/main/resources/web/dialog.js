// Asks before an action, and shows a refusal beside what was typed.

import { byId, h, show } from './dom.js';

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} text what will happen
 * @property {string} [verb] without it, and the last two, there is only something to look at
 * @property {Element[]} [fields] each named as the API names it, so that a refusal can point to it
 * @property {(form: FormData) => Promise<unknown>} [act]
 * @property {string} [done]
 */

const TOAST_MS = 5000;
const dialog = /** @type {HTMLDialogElement} */ (byId('dialog'));
let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
    show(byId('toast'), h('p', {}, message));
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => show(byId('toast')), TOAST_MS);
}

/** @param {string} label @param {Element} input */
export function field(label, input) {
    return h('label.field', {}, h('span', {}, label), input);
}

/** @param {Question} question @param {() => void} acted */
export function ask({ title, text, verb, fields = [], act, done = '' }, acted) {
    const refusal = h('div', { id: 'refusal', role: 'alert' });
    const cancel = h('button', { type: 'button' }, act ? 'Cancel' : 'Close');
    const form = /** @type {HTMLFormElement} */ (h('form', { novalidate: true },
        h('h2', { id: 'dialog-title' }, title), h('p', {}, text), ...fields, refusal,
        h('div.buttons', {}, cancel, act && h('button.primary', { type: 'submit' }, verb))));
    cancel.addEventListener('click', () => dialog.close());
    form.addEventListener('submit', async (event) => {
        event.preventDefault();
        if (form.ariaBusy || !act) {
            return;
        }
        form.ariaBusy = 'true';
        show(refusal);
        try {
            await act(new FormData(form));
            // The reader may have gone on to another question meanwhile.
            if (form.isConnected) {
                dialog.close();
            }
            toast(done);
            acted();
        } catch (error) {
            const { message, field: name } = /** @type {import('./api.js').ApiError} */ (error);
            show(refusal, h('p.notice.bad', {}, message));
            form.querySelectorAll('input').forEach((input) => { input.ariaInvalid = String(input.name === name); });
            if (!form.isConnected || !dialog.open) {
                toast(message);
            }
        } finally {
            form.ariaBusy = null;
        }
    });
    dialog.replaceChildren(form);
    dialog.showModal();
}
