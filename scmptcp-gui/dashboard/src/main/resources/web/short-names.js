// Shorter forms of the switches' names, for a map. Names that differ always stay different.

const MAX_CHARS = 20;
const WORDS = /[^\s._:/-]*[\s._:/-]*/g;

/** @param {string} name @returns {string[]} each with the separators after it */
function wordsOf(name) {
    return (name.match(WORDS) ?? []).filter(Boolean);
}

/** Leaves out the words with which all the names begin or end. @param {string[]} names */
export function withoutShared(names) {
    let rests = names.map(wordsOf);
    for (const at of [0, -1]) {
        while (rests.every((words) => words.length > 1) && new Set(rests.map((words) => words.at(at))).size === 1) {
            rests = rests.map((words) => (at ? words.slice(0, -1) : words.slice(1)));
        }
    }
    return firstDistinct(names, [rests.map((words) => words.join('').replace(/[\s._:/-]+$/, ''))]);
}

/**
 * Cuts all the long names in one place, which is as near the middle as can be.
 * @param {string[]} names @param {number} most
 */
export function cut(names, most = MAX_CHARS) {
    const heads = Array.from({ length: most }, (_, head) => head)
        .sort((a, b) => Math.abs(a - most / 2) - Math.abs(b - most / 2));
    return firstDistinct(names, heads.map((head) => names.map((name) => {
        const letters = [...name];
        if (letters.length > most) {
            letters.splice(head, letters.length - most + 1, '…');
        }
        return letters.join('');
    })));
}

/** On two lines, broken after the word that makes them most even. @param {string} name */
export function folded(name) {
    let [best, at] = [name.length, 0];
    for (const word of wordsOf(name)) {
        at += word.length;
        best = Math.abs(2 * at - name.length) < Math.abs(2 * best - name.length) ? at : best;
    }
    return `${name.slice(0, best).trim()}\n${name.slice(best)}`.trim();
}

/** @param {string[]} names @param {string[][]} forms */
function firstDistinct(names, forms) {
    return forms.find((form) => new Set(form).size === new Set(names).size && form.every(Boolean)) ?? names;
}
