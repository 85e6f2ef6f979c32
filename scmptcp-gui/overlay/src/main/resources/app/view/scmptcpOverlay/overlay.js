// Registers the overlay with the topology view of ONOS's classic GUI.

/**
 * @typedef {object} OnosOverlays
 * @property {(overlay: object) => void} register
 * @property {(highlights: object) => void} showHighlights
 */

angular.module('ovScmptcpOverlay', ['ovTopo']).run(['$rootScope', 'TopoOverlayService', 'ScmptcpPanel',
    /**
     * @param {angular.IRootScopeService} $rootScope
     * @param {OnosOverlays} overlays
     * @param {ScmptcpPanel} panel
     */
    ($rootScope, overlays, panel) => {
        overlays.register({
            overlayId: 'scmptcpOverlay',
            tooltip: 'scMPTCP: load, bottlenecks and subflows',
            glyphId: '*paths',
            glyphs: {
                paths: {
                    vb: '0 0 110 110',
                    d: 'M10,55L55,17L100,55L55,93zM55,29L24,55L55,81L86,55z' +
                        'M2,43h24v24h-24zM84,43h24v24h-24z',
                },
            },
            activate: panel.open,
            deactivate: panel.close,
            keyBindings: {
                V: { cb: panel.search, tt: 'Find a connection', gid: '*paths' },
                _keyOrder: ['V'],
            },
            hooks: { escape: panel.back, single: panel.select, empty: panel.deselect },
        });
        // Leaving the view does not deactivate an overlay.
        $rootScope.$on('$routeChangeStart', panel.close);
    },
]);
