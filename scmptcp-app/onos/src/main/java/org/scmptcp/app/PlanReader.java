package org.scmptcp.app;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.onlab.packet.MacAddress;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.Orbit;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Site;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Station;
import org.scmptcp.engine.wire.Frame;

/** Reads a contact plan's JSON strictly, entry by entry, so that no tree of the whole is ever in memory. */
final class PlanReader {
    static final int MAX_PLACES = 10_000;
    static final double BPS_PER_MBPS = 1e6;

    private static final JsonFactory JSON = new JsonFactory().disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);
    private static final List<String> PLAN_KEYS = List.of("format", "start", "end", "contacts", "sites", "orbits");
    private static final List<String> ACCESS_KEYS = List.of("switch", "host", "terminal", "addressId");
    private static final List<String> CONTACT_KEYS =
            List.of("a", "b", "switch", "host", "terminal", "addressId", "from", "to", "mbps", "delayMs");
    private static final List<String> SITE_KEYS = List.of("name", "lat", "lon");
    private static final List<String> ORBIT_KEYS =
            List.of("switch", "inclinationDeg", "periodS", "phaseDeg", "nodeLonDeg", "nodeDriftDegPerS");
    private static final Pattern SWITCH = Pattern.compile("\\p{Alpha}[\\p{Alnum}+.-]*:[!-~]+");
    private static final Pattern PORT = Pattern.compile("(.+)/(\\d{1,10})");
    /** ONOS writes None for a host without a VLAN. */
    private static final Pattern HOST = Pattern.compile("((?:\\p{XDigit}{2}:){5}\\p{XDigit}{2})(?:/None|/(\\d{1,4}))?");
    private static final int MAX_CAUSE_LENGTH = 200;
    private static final int MAX_VLAN = 4095;
    private static final int MAX_ADDRESS_ID = 255;
    private static final double MIN_MBPS = 0.001;
    private static final double MAX_MBPS = 1e9;
    private static final double MAX_DELAY_MS = 10_000;
    private static final double MAX_PERIOD_S = 1e9;

    private final JsonParser parser;
    // A day's contacts name the same few things again and again, so each is made once.
    private final Map<String, String> switches = new HashMap<>();
    private final Map<String, Port> ports = new HashMap<>();
    private final Map<String, Station> stations = new HashMap<>();
    private final Map<String, String> terminals = new HashMap<>();
    private final SetMultimap<String, Station> antennas = LinkedHashMultimap.create();
    private final Set<String> siteNames = new HashSet<>();
    private final Set<String> orbiting = new HashSet<>();

    private PlanReader(JsonParser parser) {
        this.parser = parser;
    }

    /** Makes every check that needs no network, and throws {@link ScmptcpException} for the first fault. */
    static PlanDocument read(InputStream stream, long maxBytes) {
        CountingInputStream counted = new CountingInputStream(ByteStreams.limit(stream, maxBytes + 1));
        try {
            PlanDocument document = parse(counted);
            if (counted.getCount() <= maxBytes) {
                return document;
            }
        } catch (ScmptcpException e) {
            // Beyond the limit the text was cut off, which explains any other fault.
            if (counted.getCount() <= maxBytes) {
                throw e;
            }
        }
        throw whole("it is longer than " + maxBytes + " bytes; load a shorter span, and the next one before that ends");
    }

    private static PlanDocument parse(InputStream stream) {
        try (JsonParser parser = JSON.createParser(stream)) {
            try {
                return new PlanReader(parser).document();
            } catch (JsonProcessingException e) {
                // What is cut off would describe the parser, not the plan.
                throw badJson(parser.getCurrentLocation(),
                        e.getOriginalMessage().split(" \\((start marker|for \\w+ starting)|: enable ", 2)[0]);
            }
        } catch (CharConversionException e) {
            throw whole("it is not Unicode text");
        } catch (IOException e) {
            throw whole("it could not be read to its end: " + printable(String.valueOf(e.getMessage())));
        }
    }

    private PlanDocument document() throws IOException {
        parser.nextToken();
        PlanEntry top = new PlanEntry(parser, PlanEntry.WHOLE, PLAN_KEYS);
        List<Contact> contacts = null;
        List<Site> sites = List.of();
        List<Orbit> orbits = List.of();
        for (String key = top.nextKey(parser); key != null; key = top.nextKey(parser)) {
            if (parser.hasToken(JsonToken.VALUE_NULL)) {
                continue;
            }
            switch (key) {
                case "contacts":
                    contacts = list(key, ContactPlan.MAX_CONTACTS, CONTACT_KEYS, this::contact);
                    break;
                case "sites":
                    sites = list(key, MAX_PLACES, SITE_KEYS, this::site);
                    break;
                case "orbits":
                    orbits = list(key, MAX_PLACES, ORBIT_KEYS, this::orbit);
                    break;
                default:
                    top.take(parser, key);
                    requireFormat(top);
            }
        }
        if (parser.nextToken() != null) {
            throw badJson(parser.getTokenLocation(), "something follows the plan");
        }
        long startMs = top.timeMs("start");
        long endMs = top.timeMs("end");
        if (contacts == null) {
            throw top.refusal("contacts", "it is missing");
        }
        return new PlanDocument(ContactPlan.of(startMs, endMs, contacts),
                sites.stream().map(this::withAntennas).collect(toList()), orbits);
    }

    private static void requireFormat(PlanEntry top) {
        if (top.has("format") && top.whole("format", 0, Integer.MAX_VALUE) != PlanDocument.FORMAT) {
            throw top.refusal("format", "this release reads only format " + PlanDocument.FORMAT);
        }
    }

    private <T> List<T> list(String key, int limit, List<String> keys, Function<PlanEntry, T> item) throws IOException {
        if (!parser.isExpectedStartArrayToken()) {
            throw new ScmptcpException.BadInput(key, "it must be a list");
        }
        List<T> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (items.size() == limit) {
                throw new ScmptcpException.BadInput(key, "there are more than the limit of " + limit);
            }
            items.add(item.apply(PlanEntry.read(parser, key + "[" + items.size() + "]", keys)));
        }
        return items;
    }

    private Contact contact(PlanEntry entry) {
        boolean access = ACCESS_KEYS.stream().anyMatch(entry::has);
        if (access == (entry.has("a") || entry.has("b"))) {
            throw entry.refusal("it must have either a and b, or switch and host; only the latter may have terminal "
                    + "and addressId");
        }
        Contact.Builder contact = (access
                ? Contact.access(station(entry), switchId(entry, "switch", entry.text("switch")),
                        entry.timeMs("from"), entry.timeMs("to"))
                : Contact.between(Link.of(port(entry, "a"), port(entry, "b")),
                        entry.timeMs("from"), entry.timeMs("to"))).toBuilder();
        if (entry.has("mbps")) {
            contact.bps(Math.rint(entry.number("mbps", MIN_MBPS, MAX_MBPS) * BPS_PER_MBPS));
        }
        if (entry.has("delayMs")) {
            contact.delayMs(entry.number("delayMs", 0, MAX_DELAY_MS));
        }
        if (entry.has("addressId")) {
            contact.addressId(entry.whole("addressId", 0, MAX_ADDRESS_ID));
        }
        if (entry.has("terminal")) {
            String terminal = terminals.computeIfAbsent(entry.text("terminal"), name -> name);
            contact.terminal(terminal);
            antennas.put(terminal, station(entry));
        }
        return contact.build();
    }

    private Site site(PlanEntry entry) {
        String name = entry.text("name");
        if (!siteNames.add(name)) {
            throw entry.refusal("name", "an earlier site is called " + PlanEntry.quote(name) + " too");
        }
        return Site.of(name, entry.number("lat", -90, 90), entry.number("lon", -180, 360), List.of());
    }

    private Site withAntennas(Site site) {
        return Site.of(site.name(), site.latDeg(), site.lonDeg(),
                antennas.get(site.name()).stream().map(Translation::host).collect(toList()));
    }

    private Orbit orbit(PlanEntry entry) {
        String id = switchId(entry, "switch", entry.text("switch"));
        if (!orbiting.add(id)) {
            throw entry.refusal("switch", id + " has an earlier orbit too");
        }
        return Orbit.of(DeviceId.deviceId(id), entry.number("inclinationDeg", 0, 180),
                entry.number("periodS", 1, MAX_PERIOD_S), angle(entry, "phaseDeg"), angle(entry, "nodeLonDeg"),
                angle(entry, "nodeDriftDegPerS"));
    }

    private static double angle(PlanEntry entry, String key) {
        return entry.number(key, -720, 720);
    }

    private Port port(PlanEntry entry, String key) {
        return ports.computeIfAbsent(entry.text(key), text -> {
            Matcher parts = PORT.matcher(text);
            if (!parts.matches()) {
                throw entry.refusal(key, PlanEntry.quote(text) + " is not a port such as of:0000000000000001/2");
            }
            return Port.of(switchId(entry, key, parts.group(1)), Long.parseLong(parts.group(2)));
        });
    }

    private String switchId(PlanEntry entry, String key, String given) {
        return switches.computeIfAbsent(given, text -> {
            String cause = PlanEntry.quote(text) + " is not a switch's id such as of:0000000000000001";
            if (!SWITCH.matcher(text).matches()) {
                throw entry.refusal(key, cause);
            }
            try {
                return DeviceId.deviceId(text).toString();
            } catch (IllegalArgumentException e) {
                throw entry.refusal(key, cause);
            }
        });
    }

    private Station station(PlanEntry entry) {
        return stations.computeIfAbsent(entry.text("host"), text -> {
            Matcher parts = HOST.matcher(text);
            if (!parts.matches() || parts.group(2) != null && Integer.parseInt(parts.group(2)) > MAX_VLAN) {
                throw entry.refusal("host", PlanEntry.quote(text) + " is not a MAC address such as 02:00:00:00:01:01, "
                        + "or one with a VLAN such as 02:00:00:00:01:01/100");
            }
            return Station.of(MacAddress.valueOf(parts.group(1)).toLong(),
                    parts.group(2) == null ? Frame.UNTAGGED : Integer.parseInt(parts.group(2)));
        });
    }

    private static ScmptcpException badJson(JsonLocation at, String cause) {
        return whole("bad JSON at line " + at.getLineNr() + ", column " + at.getColumnNr() + ": " + printable(cause));
    }

    private static String printable(String text) {
        return CharMatcher.inRange(' ', '~').negate().replaceFrom(Ascii.truncate(text, MAX_CAUSE_LENGTH, "..."), '?');
    }

    private static ScmptcpException whole(String cause) {
        return new ScmptcpException.BadInput(PlanEntry.WHOLE, cause);
    }
}
