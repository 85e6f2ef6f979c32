/**
 * Lives beside other applications' rules, which always win. Each switch's master reads them, repeats those that our
 * entries would hide, and reports which frames must reach them without a label.
 */
package org.scmptcp.app.foreign;
