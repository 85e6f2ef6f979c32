/**
 * What the bundled ONOS has in place of the stock OpenFlow, link and host providers, which are not published as
 * artifacts. They behave as the stock ones do, so that an application that works here works there too.
 */
package org.scmptcp.runtime;
