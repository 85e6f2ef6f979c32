import assert from 'node:assert/strict';
import test from 'node:test';
import { findTiers } from '../src/main/resources/web/tiers.js';
import { dice, shuffled } from './dice.mjs';

const range = (length) => [...Array(length).keys()];

function fatTree(k) {
    const half = range(k / 2);
    return range(k).flatMap((pod) => half.flatMap((agg) => half.flatMap((port) => [
        [`0 ${pod} ${port}`, `1 ${pod} ${agg}`], [`1 ${pod} ${agg}`, `2 ${agg} ${port}`],
    ])));
}

function leafSpine(leaves, spines) {
    return range(leaves).flatMap((leaf) => range(spines).map((spine) => [`0 0 ${leaf}`, `1 0 ${spine}`]));
}

/** A switch's name begins with its tier and its pod. */
function assertTiered(links, roll) {
    const ids = shuffled([...new Set(links.flat())], roll);
    const tiers = findTiers(ids, links);
    assert.deepEqual(tiers?.map((tier) => [...new Set(tier.map((id) => id[0]))].join()),
        [...new Set(ids.map((id) => id[0]))].sort());
    const [edges, aggs] = tiers.map((tier) => tier.map((id) => id[2]).filter((pod, at, all) => pod !== all[at - 1]));
    assert.deepEqual(edges, [...new Set(aggs)], 'each pod is in one piece, under its own switches');
}

test('tiers are found in any order of switches, whichever link or switch has failed', () => {
    const roll = dice(1);
    for (const links of [fatTree(4), fatTree(6), leafSpine(4, 2), leafSpine(8, 4)]) {
        assertTiered(links, roll);
        links.forEach((lost) => assertTiered(links.filter((link) => link !== lost), roll));
        new Set(links.flat()).forEach((lost) => assertTiered(links.filter((link) => !link.includes(lost)), roll));
    }
});

test('a ring and a long chain have no tiers', () => {
    const ids = range(12).map(String);
    const ring = ids.map((id, index) => [id, ids.at(index - 1)]);
    assert.equal(findTiers(ids, ring), null);
    assert.equal(findTiers(ids, ring.slice(1)), null);
});
