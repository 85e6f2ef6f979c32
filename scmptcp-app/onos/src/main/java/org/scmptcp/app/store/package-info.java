/**
 * The files in ONOS's {@code config/} folder, apart from what they mean. {@code scmptcp-records} holds what a new
 * engine needs to carry on, and the JSON files hold what an operator has ordered. Each stored thing begins with the
 * number of its format, and whatever a release has written must stay readable.
 */
package org.scmptcp.app.store;
