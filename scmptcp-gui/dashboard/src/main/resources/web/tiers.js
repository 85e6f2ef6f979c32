// Recognises a tree, a leaf-spine or a fat-tree from its links alone, even one that has lost some.

const MAX_TIERS = 4;
// The lowest tier is the widest, but for switches that are missing.
const MIN_BASE_SHARE = 0.7;

/** @typedef {Map<string, Set<string>>} Neighbours */
/** @typedef {(id: string) => boolean} Filter */

/**
 * The switches with fewest links are the lowest tier, and each link goes up by one. A switch that has lost a link has
 * fewer than the rest of its tier, so "fewest" grows until the tiers make sense.
 * @param {string[]} ids the switches. Those of one pod keep this order.
 * @param {[string, string][]} links
 * @returns {string[][] | null} from the lowest up
 */
export function findTiers(ids, links) {
    /** @type {Neighbours} */
    const neighbours = new Map(ids.map((id) => [id, new Set()]));
    for (const [a, b] of links) {
        neighbours.get(a)?.add(b);
        neighbours.get(b)?.add(a);
    }
    for (const most of new Set([...neighbours.values()].map(({ size }) => size).sort((a, b) => a - b))) {
        const base = ids.filter((id) => (neighbours.get(id)?.size ?? 0) <= most);
        const tierOf = distances(base, neighbours, () => true);
        const tiers = [...new Set(tierOf.values())].map((tier) => ids.filter((id) => tierOf.get(id) === tier));
        if (tiers.length > 1 && tiers.length <= MAX_TIERS && tierOf.size === ids.length
                && tiers.every(({ length }) => base.length >= MIN_BASE_SHARE * length)
                && links.every(([a, b]) => tierOf.get(a) !== tierOf.get(b))) {
            return byPod(tiers, neighbours);
        }
    }
    return null;
}

/** In hops, nearest first. @param {string[]} from @param {Neighbours} neighbours @param {Filter} open */
function distances(from, neighbours, open) {
    const found = new Map(from.map((id) => [id, 0]));
    for (const [id, hops] of found) {
        [...neighbours.get(id) ?? []].filter((next) => open(next) && !found.has(next))
            .forEach((next) => found.set(next, hops + 1));
    }
    return found;
}

/** Puts side by side what is joined below each tier. @param {string[][]} tiers @param {Neighbours} neighbours */
function byPod(tiers, neighbours) {
    for (let height = 2; height < tiers.length; height++) {
        const lower = new Set(tiers.slice(0, height).flat());
        /** @type {Map<string, number>} */
        const podOf = new Map();
        for (const first of lower) {
            const pod = podOf.size;
            if (!podOf.has(first)) {
                distances([first], neighbours, (id) => lower.has(id)).forEach((_, id) => podOf.set(id, pod));
            }
        }
        tiers.slice(0, height).forEach((tier) => tier.sort((a, b) => (podOf.get(a) ?? 0) - (podOf.get(b) ?? 0)));
    }
    return tiers;
}
