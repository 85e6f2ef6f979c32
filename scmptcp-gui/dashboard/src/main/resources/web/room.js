// Finds room on a map for labels, so that none covers another. Everything is in pixels.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Point & Size} Box by its centre */
/** @typedef {[Point, Point]} Segment */
/** @typedef {(text: string) => number} Measure the width of a line of text */

export const LINE_PX = 14;
// Beyond these, a map is too crowded to gain from more, and placing would hold up the page.
const MAX_LABELS = 300;
const MAX_AVOIDED_LINKS = 400;
/** A link through a label's middle counts twice, since the label could be taken for that link's. */
const CORE = { width: 10, height: 8 };
/** A name this near another switch could be taken for that one's. */
const NEAR_PX = 8;
const NEAR_COST = 3;
/** Beside, below and above come before the corners. */
const SIDES = /** @type {const} */ ([[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]]);

/** @param {Box} a @param {Box} b @param {number} gapX @param {number} gapY */
export function overlap(a, b, gapX = 0, gapY = 0) {
    return 2 * (Math.abs(a.x - b.x) - gapX) < a.width + b.width
        && 2 * (Math.abs(a.y - b.y) - gapY) < a.height + b.height;
}

/** @param {Segment} segment @param {Box} box */
export function crosses([from, to], box) {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const span = { x: from.x + dx / 2, y: from.y + dy / 2, width: Math.abs(dx), height: Math.abs(dy) };
    const aside = Math.abs(dx * (box.y - from.y) - dy * (box.x - from.x));
    return overlap(span, box) && 2 * aside < span.width * box.height + span.height * box.width;
}

/** The places for a label next to a box. @param {Box} box @param {Size} size @param {number} gap @returns {Box[]} */
export function around(box, size, gap) {
    return SIDES.map(([right, down]) => ({
        ...size,
        x: box.x + right * ((box.width + size.width) / 2 + (down ? gap / 2 : gap)),
        y: box.y + down * ((box.height + size.height) / 2 + (right ? gap / 2 : gap)),
    }));
}

export class Room {
    #view;
    #marks;
    #taken;
    #links;
    #labels = 0;

    /** @param {Box} view @param {Box[]} marks which no label may cover @param {Segment[]} links best left clear */
    constructor(view, marks, links) {
        const seen = links.filter((link) => crosses(link, view));
        this.#view = view;
        this.#marks = marks.filter((box) => overlap(box, view));
        this.#taken = [...this.#marks];
        this.#links = seen.length > MAX_AVOIDED_LINKS ? [] : seen;
    }

    /** @param {Box} box */
    reserve(box) {
        this.#taken.push(box);
    }

    /**
     * Takes the free place in view that is clearest of links and other switches, and of those the first.
     * @param {Box[]} places @returns {Box | null}
     */
    take(places) {
        const [best] = (this.#labels < MAX_LABELS ? places : [])
            .filter((box) => overlap(box, this.#view, -box.width, -box.height))
            .filter((box) => !this.#taken.some((other) => overlap(box, other)))
            .map((box) => ({ box, cost: this.#cost(box) }))
            .sort((a, b) => a.cost - b.cost);
        if (best) {
            this.reserve(best.box);
            this.#labels += 1;
        }
        return best?.box ?? null;
    }

    /** @param {Box} box */
    #cost(box) {
        const crossed = [box, { ...box, ...CORE }].flatMap((part) => this.#links.filter((link) => crosses(link, part)));
        return crossed.length + NEAR_COST * this.#marks.filter((mark) => overlap(box, mark, NEAR_PX, NEAR_PX)).length;
    }
}
