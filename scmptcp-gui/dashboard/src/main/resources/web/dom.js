// Builds elements, and updates the page in place. A string only ever becomes text.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

const SVG_TAGS = new Set(['svg', 'line', 'path', 'rect', 'text']);

/** @param {string} id */
export function byId(id) {
    const element = document.getElementById(id);
    if (!element) {
        throw new Error(`the page has no #${id}`);
    }
    return element;
}

/** @param {Child[]} children */
function nodes(children) {
    return children.flatMap((child) => (child ? [typeof child === 'string' ? new Text(child) : child] : []));
}

/**
 * @param {string} kind a tag and its classes, such as `p.note`
 * @param {Attributes} attributes `data-key` tells `show` which element of a list is which
 * @param {Child[]} children
 */
export function h(kind, attributes = {}, ...children) {
    const [tag = '', ...classes] = kind.split('.');
    const element = SVG_TAGS.has(tag)
        ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
    element.classList.add(...classes);
    for (const [name, value] of Object.entries(attributes)) {
        if (value !== false && value !== undefined) {
            element.setAttribute(name, value === true ? '' : String(value));
        }
    }
    element.append(...nodes(children));
    return element;
}

/** @param {Node} node */
function keyOf(node) {
    return `${node.nodeName} ${node instanceof Element ? node.getAttribute('data-key') : ''}`;
}

/**
 * Makes an element hold these children. Those that it has already are kept and changed, and so are the focus, the
 * scroll position, a text selection and whatever the reader has unfolded.
 * @param {Element} parent @param {Child[]} children
 */
export function show(parent, ...children) {
    const focused = document.activeElement;
    merge(parent, nodes(children));
    // An element that changes its place in a list loses the focus.
    if (focused instanceof HTMLElement && focused.isConnected && focused !== document.activeElement) {
        focused.focus({ preventScroll: true });
    }
}

/** @param {Element} parent @param {Node[]} wanted */
function merge(parent, wanted) {
    /** @type {Map<string, ChildNode[]>} */
    const spare = new Map();
    parent.childNodes.forEach((node) => spare.set(keyOf(node), [...spare.get(keyOf(node)) ?? [], node]));
    const kept = wanted.map((fresh) => update(spare.get(keyOf(fresh))?.shift(), fresh));
    [...spare.values()].flat().forEach((node) => node.remove());
    kept.forEach((node, index) => {
        if (parent.childNodes[index] !== node) {
            parent.insertBefore(node, parent.childNodes[index] ?? null);
        }
    });
}

/** @param {Node | undefined} old @param {Node} fresh */
function update(old, fresh) {
    if (old instanceof Element && fresh instanceof Element) {
        for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
            const value = fresh.getAttribute(name);
            if (name === 'open' || value === old.getAttribute(name)) {
                continue;
            }
            if (value === null) {
                old.removeAttribute(name);
            } else {
                old.setAttribute(name, value);
            }
        }
        merge(old, [...fresh.childNodes]);
    } else if (old && old.nodeValue !== fresh.nodeValue) {
        old.nodeValue = fresh.nodeValue;
    }
    return old ?? fresh;
}

/**
 * Handles clicks on every element, present or future, that has the attribute `data-NAME`.
 * @param {string} name @param {(value: string, data: DOMStringMap) => void} handle
 */
export function onClick(name, handle) {
    document.addEventListener('click', ({ target }) => {
        const element = target instanceof Element && target.closest(`[data-${name}]`);
        if (element instanceof HTMLElement) {
            handle(element.getAttribute(`data-${name}`) ?? '', element.dataset);
        }
    });
}

/** A path or a link, which wraps between its names rather than inside one. @param {string} text */
export function hops(text) {
    const names = text.split(/(?<= [›→]) /);
    return h('span.hops', {}, ...names.flatMap((hop, index) => [index > 0 && ' ', h('span', {}, hop)]));
}

/** What stands in for a list with nothing in it. @param {string} title @param {string} hint */
export function empty(title, hint) {
    return h('div.empty', {}, h('strong', {}, title), h('p', {}, hint));
}
