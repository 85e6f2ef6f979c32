package org.scmptcp.app.plan;

import static com.google.common.base.Preconditions.checkArgument;
import static org.scmptcp.app.json.StrictJson.each;
import static org.scmptcp.app.json.StrictJson.refusal;
import static org.scmptcp.app.json.StrictJson.required;
import static org.scmptcp.app.json.StrictJson.within;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.onosproject.net.DeviceId;
import org.onosproject.net.HostId;
import org.scmptcp.api.Orbit;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Site;
import org.scmptcp.app.json.StrictJson;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;

/** Format 1 of a contact plan, as {@link StrictJson} binds it: each field here is a key there. */
final class PlanFormat {
    /** The field of a refusal that concerns the whole plan. */
    static final String WHOLE = "plan";
    /** Of sites, and of orbits. */
    static final int MAX_PLACES = 10_000;

    private static final long FORMAT = 1;
    private static final double BPS_PER_MBPS = 1e6;

    private Long format = FORMAT;
    private Instant start;
    private Instant end;
    private List<ContactEntry> contacts;
    private List<SiteEntry> sites;
    private List<OrbitEntry> orbits;

    /** Makes every check that needs no network, and throws {@link ScmptcpException} for the first fault. */
    static PlanDocument read(InputStream in, long maxBytes) {
        return StrictJson.read(in, PlanFormat.class, WHOLE, maxBytes,
                "load a shorter span, and the next one before that ends").toDocument();
    }

    static void write(PlanDocument document, OutputStream out) throws IOException {
        PlanFormat json = new PlanFormat();
        json.start = Instant.ofEpochMilli(document.plan.startMs());
        json.end = Instant.ofEpochMilli(document.plan.endMs());
        json.contacts = Lists.transform(document.plan.contacts(), ContactEntry::of);
        json.sites = Lists.transform(document.sites, SiteEntry::of);
        json.orbits = Lists.transform(document.orbits, OrbitEntry::of);
        StrictJson.write(json, out);
    }

    /** At once, since a later format would otherwise be refused for its first new key. */
    @JsonSetter("format")
    private void checkFormat(Long given) {
        checkArgument(given == null || given == FORMAT, "this release reads only format %s", FORMAT);
    }

    private PlanDocument toDocument() {
        long startMs = required("start", start).toEpochMilli();
        long endMs = required("end", end).toEpochMilli();
        List<Contact> all = each("contacts", contacts, ContactPlan.MAX_CONTACTS, ContactEntry::toContact);
        SetMultimap<String, HostId> antennas = LinkedHashMultimap.create();
        contacts.stream().filter(entry -> entry.terminal != null)
                .forEach(entry -> antennas.put(entry.terminal, entry.host));
        Set<String> names = new HashSet<>();
        Set<DeviceId> orbiting = new HashSet<>();
        return new PlanDocument(ContactPlan.of(startMs, endMs, all),
                sites == null ? List.of() : each("sites", sites, MAX_PLACES, site -> site.toSite(names, antennas)),
                orbits == null ? List.of() : each("orbits", orbits, MAX_PLACES, orbit -> orbit.toOrbit(orbiting)));
    }

    @JsonPropertyOrder({"a", "b", "switch"})
    private static final class ContactEntry {
        Port a;
        Port b;
        @JsonProperty("switch")
        DeviceId switchId;
        HostId host;
        String terminal;
        Long addressId;
        Instant from;
        Instant to;
        Double mbps;
        Double backMbps;
        Double upMbps;
        Double delayMs;

        static ContactEntry of(Contact contact) {
            ContactEntry entry = new ContactEntry();
            entry.a = contact.link().map(Link::src).orElse(null);
            entry.b = contact.link().map(Link::dst).orElse(null);
            entry.switchId = contact.link().isPresent() ? null : DeviceId.deviceId(contact.switchId());
            entry.host = contact.hostKey().map(Translation::host).orElse(null);
            entry.terminal = contact.terminal().orElse(null);
            entry.addressId = contact.addressId().map(Long::valueOf).orElse(null);
            entry.from = Instant.ofEpochMilli(contact.fromMs());
            entry.to = Instant.ofEpochMilli(contact.toMs());
            entry.mbps = contact.bps().map(bps -> bps / BPS_PER_MBPS).orElse(null);
            Double returnMbps = contact.backBps().map(bps -> bps / BPS_PER_MBPS).orElse(null);
            entry.backMbps = contact.link().isPresent() ? returnMbps : null;
            entry.upMbps = contact.link().isPresent() ? null : returnMbps;
            entry.delayMs = contact.delayMs().orElse(null);
            return entry;
        }

        Contact toContact() {
            boolean access = switchId != null || host != null || terminal != null || addressId != null;
            if (access == (a != null || b != null)) {
                throw refusal(StrictJson.ITSELF, "it must have either a and b, or switch and host; only the latter "
                        + "may have terminal and addressId");
            }
            long fromMs = required("from", from).toEpochMilli();
            long toMs = required("to", to).toEpochMilli();
            Contact contact = access
                    ? Contact.access(Translation.hostKey(required("host", host)),
                            required("switch", switchId).toString(), fromMs, toMs)
                    : Contact.between(Link.of(required("a", a), required("b", b)), fromMs, toMs);
            return withRates(contact, access).toBuilder().terminal(Optional.ofNullable(terminal))
                    .addressId(Optional.ofNullable(addressId).map(id -> within("addressId", id, 0, 255).intValue()))
                    .delayMs(Optional.ofNullable(delayMs).map(delay -> within("delayMs", delay, 0, 10_000))).build();
        }

        private Contact withRates(Contact contact, boolean access) {
            String key = access ? "upMbps" : "backMbps";
            Double returnMbps = access ? upMbps : backMbps;
            if ((access ? backMbps : upMbps) != null) {
                throw refusal(access ? "backMbps" : "upMbps", "the other direction of this kind of link is " + key);
            }
            if (mbps == null && returnMbps == null) {
                return contact;
            }
            double thereBps = bps("mbps", mbps);
            return contact.withBps(access ? contact.switchId() : a.switchId(), thereBps,
                    returnMbps == null ? thereBps : bps(key, returnMbps));
        }

        private static double bps(String key, Double given) {
            return Math.rint(within(key, given, 0.001, 1e9) * BPS_PER_MBPS);
        }
    }

    private static final class SiteEntry {
        String name;
        Double lat;
        Double lon;

        static SiteEntry of(Site site) {
            SiteEntry entry = new SiteEntry();
            entry.name = site.name();
            entry.lat = site.latDeg();
            entry.lon = site.lonDeg();
            return entry;
        }

        Site toSite(Set<String> earlier, SetMultimap<String, HostId> antennas) {
            if (!earlier.add(required("name", name))) {
                throw refusal("name", "an earlier site is called " + StrictJson.quote(name) + " too");
            }
            return Site.of(
                    name, within("lat", lat, -90, 90), within("lon", lon, -180, 360), List.copyOf(antennas.get(name)));
        }
    }

    @JsonPropertyOrder("switch")
    private static final class OrbitEntry {
        @JsonProperty("switch")
        DeviceId switchId;
        Double inclinationDeg;
        Double periodS;
        Double phaseDeg;
        Double nodeLonDeg;
        Double nodeDriftDegPerS;

        static OrbitEntry of(Orbit orbit) {
            OrbitEntry entry = new OrbitEntry();
            entry.switchId = orbit.switchId();
            entry.inclinationDeg = orbit.inclinationDeg();
            entry.periodS = orbit.periodS();
            entry.phaseDeg = orbit.phaseDeg();
            entry.nodeLonDeg = orbit.nodeLonDeg();
            entry.nodeDriftDegPerS = orbit.nodeDriftDegPerS();
            return entry;
        }

        Orbit toOrbit(Set<DeviceId> earlier) {
            if (!earlier.add(required("switch", switchId))) {
                throw refusal("switch", switchId + " has an earlier orbit too");
            }
            return Orbit.of(switchId, within("inclinationDeg", inclinationDeg, 0, 180),
                    within("periodS", periodS, 1, 1e9), within("phaseDeg", phaseDeg, -720, 720),
                    within("nodeLonDeg", nodeLonDeg, -720, 720),
                    within("nodeDriftDegPerS", nodeDriftDegPerS, -720, 720));
        }
    }
}
