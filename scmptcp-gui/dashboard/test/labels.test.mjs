import assert from 'node:assert/strict';
import test from 'node:test';
import { Network } from '../src/main/resources/web/network.js';
import { crosses, overlap, Room } from '../src/main/resources/web/room.js';
import { cut, folded, withoutShared } from '../src/main/resources/web/short-names.js';
import { dice } from './dice.mjs';

const ROUNDS = 300;

test('long names keep what tells them apart', () => {
    assert.deepEqual(withoutShared(['dc1-pod1-edge.example.net', 'dc1-core.example.net']), ['pod1-edge', 'core']);
    assert.deepEqual(cut(['sciencepark1', 'sciencepark2', 'ams'], 8), ['scie…rk1', 'scie…rk2', 'ams']);
    assert.deepEqual(cut(['switch-a-in-the-cellar', 'switch-b-in-the-cellar'], 10), ['switch-a…r', 'switch-b…r']);
    assert.deepEqual(['pod1-edge-01', 'New York', 'core'].map(folded), ['pod1-\nedge-01', 'New\nYork', 'core']);
});

test('names that differ are never shortened to the same text, or to none', () => {
    const roll = dice(7);
    const words = ['a', 'b', '-', '.', ' ', 'rack', 'frankfurt-', '🛰'];
    for (let round = 0; round < ROUNDS; round++) {
        const name = () => `dc-${Array.from({ length: roll(9) }, () => words[roll(words.length)]).join('')}`;
        const names = [...new Set(Array.from({ length: 1 + roll(12) }, name))];
        const short = cut(withoutShared(names), 4 + roll(12));
        assert.equal(new Set(short.filter(Boolean)).size, names.length, names.join('|'));
        assert.ok(short.every((each) => encodeURIComponent(each)), 'no character is cut in half');
    }
});

test('a path is written in short names, which can be typed back', () => {
    const switches = ['pod1-edge', 'core'].map((name, index) => ({ id: `of:${index}`, name: `frankfurt-${name}` }));
    const network = new Network({ switches, links: [], downLinks: [], accessLinks: [], hosts: [] });
    assert.equal(network.pathName(['of:0', 'of:1']), 'pod1-edge › core');
    assert.equal(network.idOf('core'), 'of:1');
    assert.equal(network.placeName('of:0/1-of:1/2'), 'frankfurt-pod1-edge – frankfurt-core');
});

test('labels stay in view and apart', () => {
    const [roll, view] = [dice(3), { x: 0, y: 0, width: 400, height: 300 }];
    const box = () => ({ x: roll(500) - 250, y: roll(400) - 200, width: 10 + roll(60), height: 14 });
    const room = new Room(view, [], []);
    const taken = Array.from({ length: ROUNDS }, () => room.take([box(), box()])).filter(Boolean);
    assert.ok(taken.length > 20);
    assert.ok(taken.every((one) => Math.abs(one.x) + one.width / 2 <= 200 && Math.abs(one.y) + 7 <= 150));
    assert.ok(taken.every((one) => taken.every((other) => one === other || !overlap(one, other))));
});

test('a label avoids the place where links cross', () => {
    const links = [[{ x: -90, y: -90 }, { x: 90, y: 90 }], [{ x: -90, y: 90 }, { x: 90, y: -90 }]];
    const [middle, aside] = [0, 40].map((at) => ({ x: at, y: at, width: 30, height: 14 }));
    assert.deepEqual(links.map((link) => crosses(link, aside)), [true, false]);
    assert.equal(new Room({ x: 0, y: 0, width: 400, height: 300 }, [], links).take([middle, aside]), aside);
});
