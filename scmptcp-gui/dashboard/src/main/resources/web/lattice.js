// Recognises a lattice from its links alone, by searching for a drawing in which every link joins neighbouring cells.
// So a lattice that has lost a few links or switches is still one, and so is one whose rows or columns are rings.

/** @typedef {[number, number]} Cell a column and a row */
/** @typedef {{cols: number, rows: number, cells: Map<string, Cell>}} Lattice */

const MAX_SWITCHES = 2500;
// The search can take exponential time, but a lattice needs only a few tries for each switch.
const TRIES_PER_SWITCH = 200;
// A sparser graph may fit on a grid too, but would not look like one.
const MIN_FILL = 0.7;
/** @type {Cell[]} */
const STEPS = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/** @typedef {{id: string, rank: number, neighbours: Set<Vertex>, cell: Cell}} Vertex */

/**
 * @param {string[]} ids the switches. Their order only chooses between mirror images: the first go top left.
 * @param {[string, string][]} links
 * @returns {Lattice | null}
 */
export function findLattice(ids, links) {
    /** @type {Map<string, Vertex>} */
    const byId = new Map(ids.map((id, rank) => [id, { id, rank, neighbours: new Set(), cell: [0, 0] }]));
    for (const [a, b] of links.map((link) => link.map((id) => byId.get(id)))) {
        if (a && b && a !== b) {
            a.neighbours.add(b);
            b.neighbours.add(a);
        }
    }
    const vertices = [...byId.values()];
    const linkCount = vertices.reduce((sum, vertex) => sum + vertex.neighbours.size, 0) / 2;
    if (ids.length > MAX_SWITCHES || linkCount < ids.length || vertices.some((each) => each.neighbours.size > 4)) {
        return null;
    }
    const order = placingOrder(vertices);
    if (order.length < 4 || order.length < vertices.length) {
        return null;
    }
    for (const period of periods(ids.length)) {
        if (place(order, period)) {
            const lattice = upright(vertices, period);
            if (linkCount >= MIN_FILL * (2 * lattice.rows * lattice.cols - lattice.rows - lattice.cols)
                    && order.filter(isOnSquare).length >= MIN_FILL * order.length) {
                return lattice;
            }
        }
    }
    return null;
}

/** After how many cells each axis comes round: never, or as in each torus of this size. @param {number} count */
function periods(count) {
    /** @type {Cell[]} */
    const found = [[Infinity, Infinity]];
    for (let rows = Math.floor(Math.sqrt(count)); rows >= 2; rows--) {
        if (count % rows === 0) {
            found.push([count / rows, rows]);
        }
    }
    return found;
}

/** The other three corners of each square at a vertex. @param {Vertex} vertex */
function squares(vertex) {
    return [...vertex.neighbours].flatMap((a) => [...vertex.neighbours].filter((b) => b.rank > a.rank).flatMap(
        (b) => [...a.neighbours].filter((far) => far !== vertex && b.neighbours.has(far)).map((far) => [a, far, b])));
}

/** @param {Vertex} vertex */
function isOnSquare(vertex) {
    return squares(vertex).length > 0;
}

/** Closes squares as early as it can, so that a wrong guess shows at once. @param {Vertex[]} vertices */
function placingOrder(vertices) {
    const corners = new Map(vertices.map((vertex) => [vertex, squares(vertex)]));
    /** @type {Set<Vertex>} */
    const placed = new Set();
    /** @param {Iterable<Vertex>} some */
    const known = (some) => [...some].filter((each) => placed.has(each)).length;
    /** @param {Vertex} vertex */
    const hold = (vertex) => 4 * known(vertex.neighbours) + Math.max(0, ...(corners.get(vertex) ?? []).map(known));
    const frontier = new Set(vertices.filter(isOnSquare).slice(0, 1));
    while (frontier.size) {
        const next = [...frontier].map((vertex) => ({ vertex, hold: hold(vertex) }))
            .reduce((best, each) => (each.hold > best.hold ? each : best)).vertex;
        frontier.delete(next);
        placed.add(next);
        [...next.neighbours].filter((each) => !placed.has(each)).sort((a, b) => a.rank - b.rank)
            .forEach((each) => frontier.add(each));
    }
    return [...placed];
}

/** @param {number} value @param {number} period */
function wrap(value, period) {
    return period === Infinity ? value : (value % period + period) % period;
}

/** Gives each vertex a cell, by backtracking. @param {Vertex[]} order @param {Cell} period */
function place(order, period) {
    /** @type {Set<Vertex>} */
    const placed = new Set();
    const taken = new Set();
    let tries = TRIES_PER_SWITCH * order.length;
    /** @param {Cell} cell @returns {Cell[]} */
    const around = ([x, y]) => STEPS.map(([dx, dy]) => [wrap(x + dx, period[0]), wrap(y + dy, period[1])]);
    /** @param {Cell} cell */
    const company = (cell) => around(cell).filter((each) => taken.has(String(each))).length;

    /** @param {number} index @returns {boolean} */
    function from(index) {
        const vertex = order[index];
        if (!vertex) {
            return true;
        }
        /** @type {Cell[][]} */
        const [first = [[0, 0]], ...others] = [...vertex.neighbours].filter((each) => placed.has(each))
            .map((each) => around(each.cell));
        const free = first.filter((cell) => !taken.has(String(cell))
            && others.every((cells) => cells.some(([x, y]) => x === cell[0] && y === cell[1])));
        // A switch that hangs by one link fills a gap rather than sticking out.
        for (const cell of free.sort((a, b) => company(b) - company(a))) {
            if (--tries < 0) {
                return false;
            }
            vertex.cell = cell;
            placed.add(vertex);
            taken.add(String(cell));
            if (from(index + 1)) {
                return true;
            }
            placed.delete(vertex);
            taken.delete(String(cell));
        }
        return false;
    }
    return from(0);
}

/**
 * Each vertex's place along one axis, from 0. A ring is cut open where that cuts fewest links.
 * @param {Vertex[]} vertices @param {0 | 1} axis @param {number} sign @param {number} period
 */
function along(vertices, axis, sign, period) {
    /** @param {Vertex} vertex */
    const at = (vertex) => wrap(sign * vertex.cell[axis], period);
    let start = Math.min(...vertices.map(at));
    if (period !== Infinity) {
        const cut = Array.from({ length: period }, (_, place) => vertices.filter((vertex) => at(vertex) === place
            && [...vertex.neighbours].some((other) => at(other) === wrap(place - 1, period))).length);
        start = cut.indexOf(Math.min(...cut));
    }
    return vertices.map((vertex) => wrap(at(vertex) - start, period) + 0);
}

/**
 * Of the eight mirror images, the wide one that reads most nearly in order.
 * @param {Vertex[]} vertices @param {Cell} period
 */
function upright(vertices, period) {
    const [xs = [], ys = []] = /** @type {const} */ ([0, 1]).map(
        (axis) => [1, -1].map((sign) => along(vertices, axis, sign, period[axis])));
    const images = xs.flatMap((x) => ys.flatMap((y) => [{ x, y }, { x: y, y: x }])).map(({ x, y }) => {
        const [cols, rows] = [Math.max(...x) + 1, Math.max(...y) + 1];
        /** @type {[string, Cell][]} */
        const cells = vertices.map((vertex, i) => [vertex.id, [x[i] ?? 0, y[i] ?? 0]]);
        const disorder = cells.reduce((sum, [, [col, row]], rank) => sum + Math.abs(row * cols + col - rank), 0);
        return { lattice: { cols, rows, cells: new Map(cells) }, disorder };
    });
    return images.filter(({ lattice }) => lattice.cols >= lattice.rows)
        .reduce((best, each) => (each.disorder < best.disorder ? each : best)).lattice;
}
