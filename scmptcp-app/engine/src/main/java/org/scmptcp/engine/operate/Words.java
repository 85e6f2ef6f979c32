package org.scmptcp.engine.operate;

import com.google.common.base.CaseFormat;
import java.util.Locale;
import org.scmptcp.engine.topology.Route;

/** Puts values into words for people. */
public final class Words {
    private Words() {
    }

    public static String label(Enum<?> constant) {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, constant.name());
    }

    public static String rate(double bps) {
        return bps >= 1e9 ? String.format(Locale.ROOT, "%.1f Gbit/s", bps / 1e9)
                : bps >= 1e6 ? String.format(Locale.ROOT, "%.1f Mbit/s", bps / 1e6)
                : Math.round(bps / 1e3) + " kbit/s";
    }

    /** A count with its noun, such as "1 flow" or "2 flows". */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : noun.endsWith("ch") ? "es" : "s");
    }

    public static String path(Route route) {
        return String.join(" > ", route.switches());
    }
}
