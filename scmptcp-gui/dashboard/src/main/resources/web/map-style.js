// The map's look. Links are grey, so that colour is left for subflows and bottlenecks; load shows in width and label.

const INK = '#1c2733';
const ALARM = '#c2371b';
const FONT = { 'font-family': getComputedStyle(document.body).fontFamily, 'min-zoomed-font-size': 6 };
const PLATE = {
    'text-background-color': '#fff',
    'text-background-opacity': 1,
    'text-background-padding': '2px',
    'text-background-shape': 'roundrectangle',
};

export const MAP_STYLE = /** @type {import('cytoscape').StylesheetJson} */ (Object.entries({
    'node': { ...FONT, 'label': 'data(label)', 'color': INK, 'text-valign': 'center', 'z-index': 3 },
    '.switch': {
        'shape': 'round-rectangle', 'width': 'data(width)', 'height': 34, 'font-size': 13, 'font-weight': 'bold',
        'background-color': '#fff', 'border-width': 1.5, 'border-color': '#7d8b9b',
    },
    '.switch.hosted': { 'background-color': '#17324f', 'border-color': '#17324f', 'color': '#fff' },
    '.switch.drained': { 'background-color': '#eef1f5', 'border-style': 'dashed', 'color': '#566474' },
    '.end': {
        'shape': 'round-rectangle', 'width': 48, 'height': 20, 'font-size': 12, 'events': 'no',
        'background-color': '#e3effc', 'border-width': 1, 'border-color': '#0b6bcb',
    },
    'edge': { 'curve-style': 'straight', 'edge-distances': 'node-position' },
    '.cable': {
        ...FONT, ...PLATE, 'label': 'data(label)', 'font-size': 13, 'color': '#465463', 'z-index': 2,
        'width': 'data(width)', 'line-color': 'mapData(load, 0, 1, #ccd4dd, #66768a)',
    },
    '.cable.bottleneck': { 'line-color': ALARM, 'color': ALARM, 'font-weight': 'bold' },
    '.cable.drained': { 'line-style': 'dashed', 'line-dash-pattern': [2, 5], 'line-color': '#66768a' },
    '.subflow': {
        'width': 'data(width)', 'line-color': 'data(colour)',
        'line-style': 'dashed', 'line-dash-pattern': 'data(dashes)',
        'source-endpoint': 'data(lane)', 'target-endpoint': 'data(lane)', 'events': 'no', 'z-index': 1,
    },
    '.bent': { 'curve-style': 'unbundled-bezier', 'control-point-distances': 'data(bend)' },
    '.access': { 'width': 1.5, 'line-color': '#0b6bcb', 'events': 'no' },
    '.chosen': { 'underlay-color': '#f5c542', 'underlay-opacity': 0.55, 'underlay-padding': 7 },
}).map(([selector, style]) => ({ selector, style })));
