// A list to choose a policy from, with what the chosen one does.

import * as api from './api.js';
import { h, show } from './dom.js';

/** `present` is the one in force. There is none while the plug-in that the setting names is missing. */
export async function policyChoice() {
    const policies = await api.policies();
    const list = /** @type {HTMLSelectElement} */ (h('select', { name: 'policy', 'aria-describedby': 'policy-note' },
        ...policies.map(({ name, selected }) => h('option', { selected }, name))));
    const note = h('p.note', { id: 'policy-note' });
    const describe = () => show(note, policies[list.selectedIndex]?.description);
    list.addEventListener('change', describe);
    describe();
    return { list, note, present: policies.find(({ selected }) => selected)?.name };
}
