import assert from 'node:assert/strict';
import test from 'node:test';
import { findLattice } from '../src/main/resources/web/lattice.js';
import { dice, shuffled } from './dice.mjs';

const ROUNDS = 150;

function grid(rows, cols, { ringRows = false, ringCols = false } = {}) {
    const name = (row, col) => `${row % rows},${col % cols}`;
    const [ids, links] = [[], []];
    for (let row = 0; row < rows; row++) {
        for (let col = 0; col < cols; col++) {
            ids.push(name(row, col));
            if (ringRows || col + 1 < cols) {
                links.push([name(row, col), name(row, col + 1)]);
            }
            if (ringCols || row + 1 < rows) {
                links.push([name(row, col), name(row + 1, col)]);
            }
        }
    }
    return { ids, links };
}

/** Checks that no cell is shared and each link joins neighbours. Returns how many do so only round the edge. */
function wrappedLinks({ rows, cols, cells }, { ids, links }) {
    assert.equal(new Set(ids.map((id) => String(cells.get(id)))).size, ids.length);
    assert.ok([...cells.values()].every(([x, y]) => x >= 0 && x < cols && y >= 0 && y < rows));
    return links.filter(([a, b]) => {
        const [dx, dy] = [0, 1].map((axis) => Math.abs(cells.get(a)[axis] - cells.get(b)[axis]));
        assert.ok(dx + dy === 1 || (dy === 0 && dx === cols - 1) || (dx === 0 && dy === rows - 1), `${a} to ${b}`);
        return dx + dy > 1;
    }).length;
}

function find({ ids, links }, roll) {
    return findLattice(shuffled(ids, roll), shuffled(links, roll).map((link) => shuffled(link, roll)));
}

test('a grid is found whatever the order of its switches and links', () => {
    const roll = dice(1);
    for (let round = 0; round < ROUNDS; round++) {
        const [rows, cols] = [2 + roll(9), 2 + roll(9)];
        const graph = grid(rows, cols);
        const found = find(graph, roll);
        assert.deepEqual([found?.rows, found?.cols], [Math.min(rows, cols), Math.max(rows, cols)]);
        assert.equal(wrappedLinks(found, graph), 0);
    }
});

test('switches that are numbered row by row are drawn so', () => {
    for (const graph of [grid(4, 4), grid(3, 7), grid(6, 11, { ringRows: true, ringCols: true }), grid(40, 50)]) {
        const { cells } = findLattice(graph.ids, graph.links);
        assert.deepEqual(graph.ids.map((id) => cells.get(id).slice().reverse().join()), graph.ids);
    }
});

test('rings are cut open at one place', () => {
    const roll = dice(2);
    for (let round = 0; round < ROUNDS; round++) {
        const [rows, cols, ringCols] = [3 + roll(7), 3 + roll(7), roll(2) === 0];
        const graph = grid(rows, cols, { ringRows: true, ringCols });
        const found = find(graph, roll);
        assert.ok(found, `${rows} by ${cols}, ${ringCols}`);
        assert.ok(wrappedLinks(found, graph) <= rows + cols);
    }
});

test('a grid that has lost a link and a switch is still one', () => {
    const roll = dice(3);
    for (let round = 0; round < ROUNDS; round++) {
        const whole = grid(5 + roll(5), 5 + roll(5));
        const [dead, ...ids] = shuffled(whole.ids, roll);
        const links = shuffled(whole.links.filter((link) => !link.includes(dead)), roll).slice(1);
        const graph = { ids: ids.filter((id) => links.flat().includes(id)), links };
        const found = find(graph, roll);
        assert.ok(found, JSON.stringify(links));
        assert.equal(wrappedLinks(found, graph), 0);
    }
});

test('whatever is taken for a lattice is drawn as one', () => {
    const roll = dice(4);
    let found = 0;
    for (let round = 0; round < 10 * ROUNDS; round++) {
        const ids = Array.from({ length: 4 + roll(6) }, (_, i) => String(i));
        const links = Array.from({ length: ids.length + roll(6) }, () => shuffled(ids, roll).slice(0, 2));
        const lattice = findLattice(ids, links);
        if (lattice) {
            wrappedLinks(lattice, { ids, links });
            found++;
        }
    }
    assert.ok(found > 0);
});

test('other graphs are not lattices', () => {
    const [whole, square] = [grid(4, 4), grid(2, 2)];
    const twin = (id) => `${id}'`;
    for (const { ids, links } of [
        { ids: [], links: [] },
        grid(1, 6),
        grid(1, 8, { ringRows: true }),
        { ids: whole.ids, links: [...whole.links, ['0,0', '1,1']] },
        { ids: square.ids.flatMap((id) => [id, twin(id)]), links: square.links.flatMap((l) => [l, l.map(twin)]) },
    ]) {
        assert.equal(findLattice(ids, links), null);
    }
});
