package org.scmptcp.engine.decision;

import java.util.List;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;

/**
 * Carries out decisions. A switch forwards by a frame's label, else by a steered flow's rules, else by the plain
 * rules, else along the flood tree. Only then does it make the copies that {@link Packet.Kind} lists.
 */
public interface Dataplane {
    /** Sends a frame out of a port. */
    void send(Port port, byte[] frame);

    /** Installs a steered flow's rules, and later tells the engine that the set was installed or has failed. */
    void install(long ruleSetId, List<Rule> rules);

    /** Removes a set in whatever state it is, and later tells the engine that it is gone. */
    void remove(long ruleSetId);

    /**
     * Does both in one step, if that is cheaper, so the old rules may go before the new ones come. The old set is
     * installed, in the same switches, at another priority.
     */
    default void replace(long oldSetId, long ruleSetId, List<Rule> rules) {
        install(ruleSetId, rules);
        remove(oldSetId);
    }

    /**
     * Replaces a host's plain rules, after any setups that were asked for earlier.
     *
     * <p>They must go in by their turns, lowest first, and out highest first. Then no rule leads to a switch that would
     * lose the frame, send it back or flood it.
     */
    void setPlainRules(HostKey host, List<PlainRule> rules);

    /** Replaces a switch's setup. The engine is told once the switch has that one, and all earlier plain rules. */
    void setUp(SwitchSetup setup);

    /** Gives up a switch's setup, since the switch has gone or nothing is to be forwarded. */
    void tearDown(String switchId);

    /** For {@link Hold#SECONDS}, a switch hands over a flow's segments that have the SYN flag. */
    void hold(Hold hold);

    /**
     * Has a switch copy the next segment of each TCP flow that enters there without being steered: now, and once more
     * after {@link SwitchSetup#ROLL_CALL_S}.
     */
    void callRoll(String switchId);
}
