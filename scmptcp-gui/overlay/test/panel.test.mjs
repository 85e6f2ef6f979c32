import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { URL } from 'node:url';
import { runInNewContext } from 'node:vm';

const SCRIPT = readFileSync(new URL('../src/main/resources/app/view/scmptcpOverlay/panel.js', import.meta.url), 'utf8');

/** Opens the panel among stand-ins for AngularJS, the page and ONOS's services. */
function opened(stored = new Map()) {
    const [asked, scope, nothing] = [[], { $evalAsync() {} }, () => {}];
    let make;
    runInNewContext(SCRIPT, {
        angular: {
            module: () => ({ factory: (_, parts) => { make = parts.at(-1); } }), element: () => ({ append: nothing }),
        },
        document: { createElement: () => ({}), getElementById: nothing },
        localStorage: { getItem: (key) => stored.get(key), setItem: (key, value) => stored.set(key, value) },
        setTimeout: nothing,
        clearTimeout: nothing,
    });
    const socket = { isConnected: () => true, bindHandlers: nothing, sendEvent: (_, sent) => asked.push({ ...sent }) };
    const panel = make({ $new: () => scope }, () => nothing, socket, {}, {});
    panel.open();
    return { panel, view: scope.view, asked };
}

test('a click on a link lists what crosses it, until the background is clicked', () => {
    const { panel, view, asked } = opened();
    const propValues = {
        lp_label_a_id: 'of:1', lp_label_a_port: '3', lp_label_a_friendly: 's1', lp_label_b_friendly: 's2',
    };
    panel.select({ title: 'Infrastructure Link', propValues });
    assert.deepEqual([asked.at(-1).link, view.viaName], ['of:1/3', 's1 – s2']);
    panel.deselect();
    panel.select({ title: 'Edge Link', propValues: { lp_label_a_id: '02:00:00:00:00:01/None' } });
    assert.equal(asked.at(-1).link, '');
});

test('the panel stays folded over a reload, and a search unfolds it', () => {
    const stored = new Map();
    opened(stored).view.fold(true);
    const { panel, view } = opened(stored);
    assert.equal(view.folded, true);
    panel.search();
    assert.equal(view.folded, false);
});
