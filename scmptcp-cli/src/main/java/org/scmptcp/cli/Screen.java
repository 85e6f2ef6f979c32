package org.scmptcp.cli;

import static java.util.stream.Collectors.joining;

import java.io.PrintStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.karaf.shell.support.table.ShellTable;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.Page;

/** Writes for a terminal. Switches go by their names, and nothing gets through that a terminal would obey. */
final class Screen {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    /** A switch's id within a link's, which has a port after it. */
    private static final Pattern SWITCH_IN_LINK =
            Pattern.compile("(?<=^|/\\d{1,20}-|^host-)(?!host-).+?(?=/\\d+(-|$))");

    private final PrintStream out;
    private final DeviceService devices;

    Screen(PrintStream out, DeviceService devices) {
        this.out = out;
        this.devices = devices;
    }

    void line(String format, Object... values) {
        out.println(plain(String.format(Locale.ROOT, format, values)));
    }

    /**
     * Writes a table, or the sentence if there are no items.
     *
     * @param headings with commas between them; one that starts with {@code >} is aligned right
     */
    <T> void table(List<T> items, String none, String headings, Function<T, List<Object>> row) {
        if (items.isEmpty()) {
            line("%s", none);
            return;
        }
        ShellTable table = new ShellTable().forceAscii();
        for (String heading : headings.split(",")) {
            if (heading.startsWith(">")) {
                table.column(heading.substring(1)).alignRight();
            } else {
                table.column(heading);
            }
        }
        items.forEach(item -> table.addRow().addContent(row.apply(item).stream().map(Screen::plain).toArray()));
        table.print(out);
    }

    /** Says so if the page is not the whole list. */
    void footer(Page<?> page) {
        if (page.items().size() < page.total()) {
            line("%d of %d shown, after the first %d. Filter, or use --offset and --limit.",
                    page.items().size(), page.total(), page.offset());
        }
    }

    String name(DeviceId id) {
        return Optional.ofNullable(devices.getDevice(id)).map(device -> device.annotations().value(AnnotationKeys.NAME))
                .orElse(id.toString());
    }

    String path(List<DeviceId> path) {
        return path.stream().map(this::name).collect(joining(" > "));
    }

    /** A link's id with its switches' names, which commands take as well. */
    String link(String id) {
        return SWITCH_IN_LINK.matcher(id)
                .replaceAll(found -> Matcher.quoteReplacement(name(DeviceId.deviceId(found.group()))));
    }

    static String mbps(double bps) {
        return Double.isNaN(bps) ? "unknown" : String.format(Locale.ROOT, "%.2f", bps / 1e6);
    }

    static String mbps(Optional<Double> bps) {
        return bps.map(Screen::mbps).orElse("-");
    }

    static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", share * 100);
    }

    static String time(long epochMs) {
        return Instant.ofEpochMilli(epochMs).truncatedTo(ChronoUnit.SECONDS).toString();
    }

    static String plain(Object value) {
        return CONTROL.matcher(value.toString()).replaceAll("?");
    }
}
