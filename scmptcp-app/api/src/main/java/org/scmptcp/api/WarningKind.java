package org.scmptcp.api;

import com.google.common.base.CaseFormat;

/**
 * Every kind of {@link Warning}. The manual's table is generated from this one. To add a kind, add its entry, and have
 * the class that sees the problem give {@code WarningKind.ITS_NAME.warning("What is wrong.")} to the status.
 */
public enum WarningKind {
    SWITCH_DOWN("A switch that is not drained is off, or has no connection to ONOS.",
            "Check its power and its way to ONOS. If it is gone for good, remove it with device-remove."),
    UNKNOWN_CAPACITY("A link's capacity is not configured, so its port's speed stands in.",
            "Set the link's 'bandwidth' in the network configuration."),
    STALE_SFLOW("A switch that sent sFlow counters within the last hour has sent none for sflowFreshMs.",
            "Check the switch's sFlow target, and that its polling interval is below sflowFreshMs."),
    STALE_COUNTERS("A switch's ports or rules have given no OpenFlow counters for three polls and 5 s.",
            "Check ONOS's polling intervals, and that ONOS and the switch are not short of CPU."),
    SFLOW_OFF("The collector cannot listen on sflowAddress.",
            "Set sflowAddress to a free port of this machine, or to nothing."),
    CANNOT_COPY("A switch with hosts cannot copy handshakes, so their MPTCP is not grouped or steered.",
            "Attach hosts to Open vSwitch 2.10 or later with protocols=OpenFlow13, and name no driver for it."),
    PIPELINE_REFUSED("A switch does not take the rules that forward.",
            "Use a switch that has OpenFlow 1.3 with metadata, and room in its tables. ONOS's log has its "
            + "answers."),
    TABLE_FULL("A switch has no room for the rules of more flows.",
            "Narrow the scope or lower idleTimeoutS, and set maxSwitchRules to what the switches can hold."),
    RULE_REFUSED("In the last minute, a switch that was not full refused a rule.",
            "Look for its error in ONOS's log. Its tables must match the input port, the VLAN, MAC and IP "
            + "addresses and TCP ports."),
    NARROW_LINK("A link does not carry labelled frames of full size, so no flow is steered over it.",
            "Have links between switches carry tagged frames of full size, in the labels' VLANs and with any MAC "
            + "addresses."),
    SILENT_LINK("A port that led to a switch has had no link for 30 s, and serves no hosts.",
            "Bring the link or its other switch back. If the port now leads to hosts, take it down for 5 s."),
    FOREIGN_RULES("Other applications' rules take TCP before scMPTCP sees it.",
            "If that traffic should be steered, remove those rules or narrow them."),
    FOREIGN_FILTERS("Other applications' rules need unlabelled frames, so some flows are not steered.",
            "Put such rules on the hosts' ports, or have them only drop, by IP addresses and ports."),
    FOREIGN_TABLES("Another application has rules in the tables of scMPTCP's pipeline.",
            "Move them to table 0, or to tables that scMPTCP does not use."),
    YIELD_LIMIT("Giving way to other applications takes too many rules in a switch.",
            "Give those rules an Ethernet type, and a priority above that of the pipeline's entry."),
    ACL_DISABLED("ONOS's ACL application is active and a host has an IPv6 address, on which it fails.",
            "Remove such hosts with host-remove, and post the ACL's rules again."),
    NOTHING_FORWARDS("The mode is observe, and ONOS has no rule that forwards or asks for all IP packets.",
            "Set mode to active, or have another application forward, such as org.onosproject.fwd."),
    OPTIONS_STRIPPED("A host's last MPTCP handshake, within 10 minutes, lost its option.",
            "Let TCP option 30 through its firewall and any middlebox before its switch, and check "
            + "net.mptcp.enabled there."),
    JOINS_REFUSED("A host reset or ignored its last join, within 10 minutes, while the connection went on.",
            "Raise its limit with `ip mptcp limits set subflows 8`, and check that its firewall lets joins in and "
            + "that its socket still listens."),
    COMMAND_GIVEN_UP("In the last 10 minutes, a command to a host had no effect.",
            "If it is still wanted, give it again while the connection is busy."),
    PIN_SUSPENDED("A pin's path is down, drained or about to end, or a host has moved.",
            "The flow goes back when it can. Restore the path, pin it to another, or unpin it."),
    DRAIN_BLOCKED("Switching off what is drained would cut off hosts.",
            "Move those hosts or give them another link first, or restore it."),
    PLAN_EXPIRED("The contact plan's end has passed.",
            "Load a plan that covers the present, or remove this one."),
    PLAN_UNKNOWN_LINK("A plan that came before its switches names a link that is still unknown.",
            "The rest of it is in force. Unless that switch has yet to connect, correct the plan."),
    PLAN_REFUSED("The plan in the network configuration was refused, perhaps at start-up.",
            "Configure or load a correct plan."),
    PLAN_OVERRIDDEN("A loaded plan hides the one in the network configuration.",
            "Clear the loaded plan, or delete the configured one."),
    PLAN_UNREADABLE("The stored plan cannot be read.",
            "Its plan is not in force. Load a plan, or clear it."),
    CLASSES_REFUSED("The traffic classes in the network configuration were refused at start-up.",
            "Post a correct list there, or an empty one."),
    CLASSES_UNREADABLE("The stored traffic classes cannot be read.",
            "They are not in force, and the file is left as it is. Load a list, or clear them."),
    ORDERS_UNREADABLE("The file that holds the pins, the drains and the mode cannot be read.",
            "Its pins and drains are not in force, and none can be made. It is left as it is: repair it, or move "
            + "it away. Then check the mode, since a start without the file's word is in the mode observe."),
    ORDERS_UNWRITABLE("The file that holds the pins, the drains and the mode cannot be written.",
            "A restart would bring back the old pins and mode. Let ONOS's user write in that folder, and check "
            + "that the disk has room."),
    RECORDS("Connections' records cannot be written, or could not all be read at the last start.",
            "Connections without a record go on as plain TCP after a restart. Check the disk and the file's "
            + "owner, and that no later release wrote it."),
    AUDIT_FILE("The audit trail's file cannot be written, or was damaged and has been set aside.",
            "Check the disk and the folder's owner, or move the damaged file away. ONOS's log has the entries too."),
    RECOVERING("A restarted ONOS is finding the network again, so new TCP takes plain routes.",
            "Wait: it ends 10 s after the last switch has connected."),
    SETTING_REFUSED("In the last minute, a setting was given a bad value, and was put back.",
            "Set it to a valid value."),
    PLUGIN_MISSING("The setting policy names a plug-in that is not there, so utility routes new flows.",
            "Activate the application that offers it, or choose another policy."),
    PLUGIN_FAILED("In the last 10 minutes, the chosen plug-in threw, was late or returned a bad path.",
            "Have its author mend it, or choose another policy. The counter pluginFailed says how often."),
    PLUGIN_REFUSED("A plug-in's name or description is not valid, or another has that name.",
            "Deactivate its application, or have its author mend it."),
    OVERLOAD("In the last 5 s, new flows were over a limit and stayed on plain routes.",
            "See the event overloadBegan for the limit. Raise it, or narrow the scope."),
    COPIES_LOST("In the last 30 s, copies of handshakes came faster than the controller read them.",
            "Lower maxPortRate, narrow the scope, or give ONOS more CPU."),
    CLUSTER("A node of the cluster is not in touch with the leader.",
            "Start it, or see its log. If it is gone for good, this ends in an hour."),
    COPY_FAILED("A node of the cluster cannot store its copy of the pins and drains, the classes or the plan.",
            "Let ONOS's user write in that folder, and check that the disk has room.");

    private final String meaning;
    private final String remedy;

    WarningKind(String meaning, String remedy) {
        this.meaning = meaning;
        this.remedy = remedy;
    }

    /** What {@link Warning#kind} gives, such as {@code staleSflow}. */
    public String code() {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
    }

    /** When it is raised. It goes away when that no longer holds. */
    public String meaning() {
        return meaning;
    }

    public String remedy() {
        return remedy;
    }

    /** A warning of this kind, whose advice is the {@link #remedy}. */
    public Warning warning(String problem) {
        return warning(problem, remedy);
    }

    /** The same, where more exact advice can be given. */
    public Warning warning(String problem, String advice) {
        return Warning.of(code(), problem, advice);
    }
}
