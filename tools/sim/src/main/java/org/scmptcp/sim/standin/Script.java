package org.scmptcp.sim.standin;

import java.util.ArrayList;
import java.util.List;

/** What is to be played, as the launcher has checked and numbered it. Times are seconds from the start of the play. */
final class Script {
    int controllerPort;
    /** Their datapath ids count from 1. */
    int switches;
    int maxSubflows;
    List<Link> links = new ArrayList<>();
    /** Each is a list of antennas. */
    List<List<Antenna>> sites = new ArrayList<>();
    List<Transfer> connections = new ArrayList<>();

    static final class Place {
        int datapath;
        int port;
        double mbps;
    }

    /** The windows of a link or an antenna are in the order of time, and may touch. */
    static final class Window {
        double fromS;
        double toS;
        double delayMs;
        /** Only for an antenna. */
        Place place;
    }

    static final class Link {
        Place a;
        Place b;
        List<Window> windows = new ArrayList<>();
    }

    static final class Antenna {
        long mac;
        int addressId;
        List<Window> windows = new ArrayList<>();
    }

    static final class Transfer {
        int client;
        int server;
        double startS;
        double stopS;
        double mbps;
    }
}
