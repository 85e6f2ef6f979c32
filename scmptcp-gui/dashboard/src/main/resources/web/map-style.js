// The map's look. Links are grey, so that colour is left for subflows and bottlenecks; load shows in width and label.

const INK = '#1c2733';
const ALARM = '#c2371b';
const FONT_PX = 12;
export const FONT_FAMILY = getComputedStyle(document.body).fontFamily;

const ruler = document.createElement('canvas').getContext('2d');
if (ruler) {
    ruler.font = `bold ${FONT_PX}px ${FONT_FAMILY}`;
}

/** The width of a label, at most. @param {string} text */
export function measure(text) {
    return ruler?.measureText(text).width ?? FONT_PX * text.length;
}

export const MAP_STYLE = /** @type {import('cytoscape').StylesheetJson} */ (Object.entries({
    'node': {
        'shape': 'round-rectangle', 'width': 'data(width)', 'height': 'data(height)', 'background-color': '#fff',
        'label': 'data(label)', 'font-family': FONT_FAMILY, 'font-size': FONT_PX, 'color': INK,
        'text-valign': 'center', 'text-wrap': 'wrap', 'line-height': 1.1, 'z-index': 3,
    },
    '.switch': { 'font-weight': 'bold', 'border-width': 1.5, 'border-color': '#7d8b9b' },
    '.switch.hosted': { 'background-color': '#17324f', 'border-color': '#17324f', 'color': '#fff' },
    '.switch.dot': {
        'shape': 'ellipse', 'color': INK, 'text-margin-x': 'data(right)', 'text-margin-y': 'data(down)',
        'text-outline-color': '#fff', 'text-outline-width': 2, 'text-events': 'yes',
    },
    '.switch.drained': { 'background-color': '#eef1f5', 'border-style': 'dashed', 'color': '#566474' },
    '.switch.down': { 'background-color': '#fde7e2', 'border-color': ALARM, 'border-style': 'dashed', 'color': ALARM },
    '.tag': { 'color': '#465463', 'z-index': 2 },
    '.tag.alarm, .tag.down': { 'color': ALARM, 'font-weight': 'bold' },
    '.end': { 'events': 'no', 'background-color': '#0b6bcb', 'color': '#fff', 'z-index': 4 },
    'edge': { 'curve-style': 'straight', 'edge-distances': 'node-position' },
    '.line': { 'source-endpoint': 'data(from)', 'target-endpoint': 'data(to)' },
    '.cable': { 'width': 'data(width)', 'line-color': 'mapData(load, 0, 1, #ccd4dd, #66768a)', 'z-index': 1 },
    '.cable.bottleneck': { 'line-color': ALARM, 'z-index': 2 },
    '.cable.drained': { 'line-style': 'dashed', 'line-dash-pattern': [2, 5], 'line-color': '#66768a' },
    '.lost': { 'width': 1.5, 'line-style': 'dashed', 'line-dash-pattern': [5, 4], 'line-color': ALARM, 'events': 'no' },
    '.subflow': {
        'width': 2.5, 'line-color': 'data(colour)', 'line-style': 'dashed', 'line-dash-pattern': 'data(dashes)',
        'events': 'no', 'z-index': 3,
    },
    '.bent': { 'curve-style': 'unbundled-bezier', 'control-point-distances': 'data(bend)' },
    '.chosen': { 'underlay-color': '#f5c542', 'underlay-opacity': 0.55, 'underlay-padding': 7 },
}).map(([selector, style]) => ({ selector, style })));
