/**
 * Carries out the engine's decisions. A steered flow's rules are one intent. The standing rules, which belong to no
 * flow, are flow rules that go to the switches in confirmed stages, along with their meters.
 */
package org.scmptcp.app.install;
