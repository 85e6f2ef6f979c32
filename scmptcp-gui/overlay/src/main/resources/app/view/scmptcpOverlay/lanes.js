// Draws subflows side by side along the topology's links. ONOS's own highlights give a link only one colour.

/**
 * @typedef {object} Lane One subflow on one link.
 * @property {number} number The subflow's, from 1.
 * @property {number} offset From the middle of the link, in lanes.
 * @property {string[]} linkIds The ids of the link's two directions.
 *
 * @typedef {object} ScmptcpLanes
 * @property {(lanes: Lane[]) => void} draw Replaces what is drawn.
 * @property {(number: number) => string} colour
 */

angular.module('ovScmptcpOverlay').factory('ScmptcpLanes', /** @returns {ScmptcpLanes} */ () => {
    const SVG = 'http://www.w3.org/2000/svg';
    const ENDS = ['x1', 'y1', 'x2', 'y2'];
    const LANE_WIDTH = 6;
    // These stay apart with the common kinds of colour blindness, on both of the GUI's themes.
    const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#999933', '#8866dd'];

    const layer = document.createElementNS(SVG, 'g');
    layer.id = 'scmptcp-lanes';
    const watcher = new MutationObserver(render);
    /** @type {Lane[]} */
    let lanes = [];

    /** @param {number} number */
    function colour(number) {
        return COLOURS[(number - 1) % COLOURS.length] ?? '';
    }

    function render() {
        // D3 keeps the GUI's record of a link on its element.
        /** @type {NodeListOf<Element & {__data__?: {key: string}}>} */
        const links = document.querySelectorAll('#topo-links > line');
        const byId = new Map(Array.from(links, (link) => [link.__data__?.key, link]));
        layer.replaceChildren(...lanes.flatMap((lane) => {
            const link = lane.linkIds.map((id) => byId.get(id)).find(Boolean);
            return link ? [beside(link, lane)] : [];
        }));
    }

    /**
     * @param {Element} link
     * @param {Lane} lane
     */
    function beside(link, lane) {
        const line = document.createElementNS(SVG, 'line');
        ENDS.forEach((name) => line.setAttribute(name, link.getAttribute(name) ?? '0'));
        const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = ENDS.map((name) => Number(link.getAttribute(name)));
        // Or lanes would change sides with the direction in which the GUI happens to draw each link.
        const side = x2 + y2 >= x1 + y1 ? 1 : -1;
        const step = side * lane.offset * LANE_WIDTH / (Math.hypot(x2 - x1, y2 - y1) || 1);
        line.setAttribute('transform', `translate(${(y1 - y2) * step},${(x2 - x1) * step})`);
        line.setAttribute('stroke', colour(lane.number));
        line.setAttribute('stroke-width', String(LANE_WIDTH - 1));
        return line;
    }

    return {
        colour,
        draw(wanted) {
            lanes = wanted;
            watcher.disconnect();
            const links = document.getElementById('topo-links');
            if (links && lanes.length > 0) {
                links.after(layer);
                watcher.observe(links, { subtree: true, childList: true, attributeFilter: ENDS });
                render();
            } else {
                layer.remove();
            }
        },
    };
});
