// Seeded chance, for the tests.

/** Whole numbers below a bound, from a seed. */
export function dice(seed) {
    let state = seed;
    return (bound) => (state = state * 48271 % 2147483647) % bound;
}

export function shuffled(items, roll) {
    return items.map((item) => [roll(1e9), item]).sort((a, b) => a[0] - b[0]).map(([, item]) => item);
}
