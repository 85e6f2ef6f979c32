package org.scmptcp.sim;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.TrafficMatch;
import org.scmptcp.engine.Tools;
import org.scmptcp.engine.plugin.PluginCatalog;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;

/** One run to be made. The launcher has checked the scenario and filled in its defaults. */
final class Job {
    Scenario scenario = new Scenario();
    /** The engine's settings by name, the policy among them. */
    Map<String, String> settings = new LinkedHashMap<>();
    boolean coupled;
    /** Tells whether TCP has an equal share of its links at once, and keeps no queue. */
    boolean ideal;
    /** The share of a frame that is payload. Inside the simulator, rates and sizes count whole frames. */
    double payloadShare = 1;
    long seed;
    int pollMs;
    /** Tells whether the engine is given the scenario's contact plan. */
    boolean plan;
    /** Tells whether the result has the scenario's {@link Bound}. */
    boolean bound;
    /** The jars that offer policies. */
    List<String> plugins = new ArrayList<>();

    private PluginCatalog catalog;

    /**
     * Checks the settings.
     *
     * @throws IllegalArgumentException if one is unknown, or its value is refused
     */
    Settings engineSettings() {
        Settings checked = Tools.withoutDefences();
        for (Map.Entry<String, String> given : settings.entrySet()) {
            Setting<?> setting = Settings.ALL.stream().filter(known -> known.name().equals(given.getKey())).findAny()
                    .orElseThrow(() -> new IllegalArgumentException("no setting is named "
                            + Setting.quote(given.getKey()) + "; there are "
                            + String.join(", ", Lists.transform(Settings.ALL, Setting::name))));
            checkArgument(!Tools.DEFENCES.contains(setting),
                    "%s: the simulator has no overload, and so none of its limits", setting.name());
            checked = checked.with(setting, given.getValue());
        }
        return checked;
    }

    /**
     * Loads the jars, once.
     *
     * @throws IllegalArgumentException if that fails
     */
    PluginCatalog catalog() {
        if (catalog == null) {
            catalog = PluginJars.load(plugins);
        }
        return catalog;
    }

    /** {@code docs/experiments.md} has the meaning of this and its parts. */
    static final class Scenario {
        List<String> switches = new ArrayList<>();
        List<Link> links = new ArrayList<>();
        double accessDelayMs;
        int maxSubflows;
        double durationS;
        double controlDelayMs;
        List<Connection> connections = new ArrayList<>();
        List<Udp> udpFlows = new ArrayList<>();
        List<Failure> linkFailures = new ArrayList<>();
        /** Each link's are in the order of time, as are an antenna's windows. */
        List<Contact> contacts = new ArrayList<>();
        List<Site> sites = new ArrayList<>();
        List<Category> classes = new ArrayList<>();
    }

    /** A traffic class. */
    static final class Category {
        String name;
        String[] ports = {};
        String[] protocols = {};
        String[] dscp = {};
        double weight = 1;
        boolean lowDelay;
        boolean exclude;

        TrafficClass toClass() {
            return TrafficClass.builder(name)
                    .match(TrafficMatch.ANY.withPorts(ports).withProtocols(protocols).withDscp(dscp))
                    .weight(weight).lowDelay(lowDelay).exclude(exclude).build();
        }
    }

    static final class Link {
        String a;
        String b;
        double mbps;
        /** Null if it is the same, as are the other rates back or up. */
        Double backMbps;
        double delayMs;

        Rates rates() {
            return new Rates(mbps, backMbps);
        }
    }

    static final class Contact {
        String a;
        String b;
        double fromS;
        double toS;
        double mbps;
        Double backMbps;
        double delayMs;

        Rates rates() {
            return new Rates(mbps, backMbps);
        }
    }

    static final class Site {
        String name;
        double mbps;
        Double upMbps;
        List<List<Window>> antennas = new ArrayList<>();

        Rates rates() {
            return new Rates(mbps, upMbps);
        }
    }

    static final class Window {
        @JsonProperty("switch")
        String switchName;
        double fromS;
        double toS;
        double delayMs;
    }

    static final class Connection {
        String name;
        List<String> sender;
        List<String> receiver;
        /** Null for a host of its own, as is the next. */
        String senderSite;
        String receiverSite;
        /** The name of a host that connections share, or null, as is the next. */
        String senderHost;
        String receiverHost;
        /** Null for a transfer that lasts until it is stopped. */
        Long sizeBytes;
        double startS;
        double stopS;
        double accessMbps;
        Double accessUpMbps;
        /** Null for no limit, as is the next. */
        Double demandMbps;
        Double windowKib;
        boolean agent = true;
        /** The client opens at least this many, whatever the policy. */
        int subflows = 1;
        /** The server's, or null for any. */
        Integer port;
        int dscp;

        Rates accessRates() {
            return new Rates(accessMbps, accessUpMbps);
        }
    }

    static final class Udp {
        String name;
        String sender;
        String receiver;
        double mbps;
        double startS;
        double stopS;
        boolean steerable;
        /** The receiver's, or null for any. */
        Integer port;
        int dscp;
    }

    static final class Failure {
        String a;
        String b;
        double downS;
        /** Null if the link stays down. */
        Double upS;
    }
}
