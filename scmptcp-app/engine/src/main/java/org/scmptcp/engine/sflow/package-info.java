/** sFlow version 5: reads datagrams, and turns those of known switches into the load model's inputs. */
package org.scmptcp.engine.sflow;
