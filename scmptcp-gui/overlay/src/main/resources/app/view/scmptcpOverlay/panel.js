// Asks the application what to show, once a second, and holds the state that panel.html renders.

/**
 * @typedef {object} ScmptcpPanel
 * @property {() => void} open
 * @property {() => void} close
 * @property {() => void} search Puts the cursor in the search box.
 * @property {() => boolean} back Undoes the last narrowing, and says whether there was one.
 * @property {(selected: Selected) => void} select
 * @property {() => void} deselect
 *
 * @typedef {object} Selected What ONOS's details panel shows of a switch, a host or a link.
 * @property {string} id
 * @property {string} title
 * @property {string} [navPath]
 * @property {Record<string, string>} [propValues]
 *
 * @typedef {object} OverlayAnswer The fields that only panel.html reads are left out.
 * @property {number} serial
 * @property {string} [error]
 * @property {object} highlights
 * @property {{lanes: Lane[]}} [chosen]
 *
 * @typedef {object} OnosSocket
 * @property {() => boolean} isConnected
 * @property {(type: string, payload: object) => void} sendEvent
 * @property {(handlers: object) => void} bindHandlers
 */

angular.module('ovScmptcpOverlay').factory('ScmptcpPanel', [
    '$rootScope', '$compile', 'WebSocketService', 'TopoOverlayService', 'ScmptcpLanes',
    /**
     * @param {angular.IRootScopeService} $rootScope
     * @param {angular.ICompileService} $compile
     * @param {OnosSocket} socket
     * @param {OnosOverlays} overlays
     * @param {ScmptcpLanes} lanes
     * @returns {ScmptcpPanel}
     */
    ($rootScope, $compile, socket, overlays, lanes) => {
        const PERIOD_MS = 1000;
        const PATIENCE_MS = 8000;
        const FOLDED_KEY = 'scmptcp.folded';

        const question = { serial: 0, search: '', switch: '', link: '', page: 0, chosen: '' };
        const view = {
            question,
            viaName: '',
            error: '',
            folded: localStorage.getItem(FOLDED_KEY) === 'true',
            answer: /** @type {OverlayAnswer | null} */ (null),
            colour: lanes.colour,
            /** @param {number} bps */
            rate: (bps) => `${+(bps / (bps < 1e9 ? 1e6 : 1e9)).toPrecision(3)} ${bps < 1e9 ? 'M' : 'G'}bit/s`,
            /** @param {boolean} folded */
            fold(folded) {
                view.folded = folded;
                localStorage.setItem(FOLDED_KEY, String(folded));
            },
            /** @param {Partial<typeof question>} change */
            change(change) {
                Object.assign(question, change);
                ask();
            },
            /**
             * @param {{switch?: string, link?: string}} via
             * @param {string} name
             */
            narrow(via, name) {
                view.viaName = name;
                view.change({ switch: '', link: '', ...via, page: 0 });
            },
        };
        /** @type {{scope: angular.IScope, element: Element} | null} */
        let shown = null;
        let timer = 0;

        function ask() {
            // An answer to an earlier question would undo what the user has just done.
            question.serial += 1;
            // ONOS would queue the message, and send it on a new socket ahead of the login.
            const connected = socket.isConnected();
            if (connected) {
                socket.sendEvent('scmptcpOverlayQuestion', question);
            }
            schedule(connected ? () => {
                show(null, 'scMPTCP does not answer.');
                ask();
            } : ask, connected ? PATIENCE_MS : PERIOD_MS);
        }

        /**
         * @param {() => void} task
         * @param {number} delayMs
         */
        function schedule(task, delayMs) {
            clearTimeout(timer);
            timer = setTimeout(task, delayMs);
        }

        /**
         * @param {OverlayAnswer | null} answer
         * @param {string} error
         */
        function show(answer, error) {
            Object.assign(view, { answer, error });
            overlays.showHighlights(answer?.highlights ?? { devices: [], hosts: [], links: [] });
            lanes.draw(answer?.chosen?.lanes ?? []);
            shown?.scope.$evalAsync();
        }

        socket.bindHandlers({
            /** @param {OverlayAnswer} answer */
            scmptcpOverlayAnswer(answer) {
                if (shown && answer.serial === question.serial) {
                    schedule(ask, PERIOD_MS);
                    show(answer.error ? null : answer, answer.error ?? '');
                }
            },
        });

        return {
            open() {
                const scope = Object.assign($rootScope.$new(true), { view });
                const element = document.createElement('div');
                element.id = 'scmptcp-panel';
                element.className = 'floatpanel';
                document.getElementById('floatpanels')?.append(element);
                angular.element(element).append('<div ng-include="\'app/view/scmptcpOverlay/panel.html\'"></div>');
                $compile(element)(scope);
                shown = { scope, element };
                scope.$evalAsync();
                ask();
            },
            close() {
                if (shown) {
                    clearTimeout(timer);
                    shown.scope.$destroy();
                    shown.element.remove();
                    shown = null;
                    show(null, '');
                }
            },
            search() {
                view.fold(false);
                view.change({ chosen: '' });
                // Later, or the key that led here would be typed into the box.
                setTimeout(() => shown?.element.querySelector('input')?.focus());
                shown?.scope.$evalAsync();
            },
            back() {
                const chosen = question.chosen !== '';
                if (chosen) {
                    view.change({ chosen: '' });
                }
                return chosen;
            },
            select({ id, title, navPath, propValues: facts = {} }) {
                const port = `${facts.lp_label_a_id}/${facts.lp_label_a_port}`;
                if (navPath === 'device' && question.switch !== id) {
                    view.narrow({ switch: id }, title);
                } else if (facts.lp_label_a_port && question.link !== port) {
                    view.narrow({ link: port }, `${facts.lp_label_a_friendly} – ${facts.lp_label_b_friendly}`);
                }
            },
            deselect() {
                if (question.switch || question.link) {
                    view.narrow({}, '');
                }
            },
        };
    },
]);
