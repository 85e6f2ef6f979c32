// What the reader has chosen is in the page's address, so that a copy of it shows the same.

/** @param {string} name */
export function recall(name) {
    return new URLSearchParams(location.hash.slice(1)).get(name) ?? '';
}

/** The address's fragment with these changes. An empty value is left out. @param {Record<string, string>} changes */
export function fragment(changes) {
    const all = { ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...changes };
    return `#${new URLSearchParams(Object.entries(all).filter(([, value]) => value))}`;
}

/** Changes the address, and adds no step to the browser's history. @param {Record<string, string>} changes */
export function remember(changes) {
    // In full, since a relative address would be resolved against one that may hold a login.
    history.replaceState(null, '', location.href.replace(/#.*|$/, () => fragment(changes)));
}
