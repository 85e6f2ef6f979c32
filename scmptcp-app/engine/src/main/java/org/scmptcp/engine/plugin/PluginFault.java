package org.scmptcp.engine.plugin;

import com.google.common.base.Ascii;
import org.scmptcp.engine.settings.Setting;

/** What a plug-in did wrong, in words that follow its name, such as "returned a path with a loop". */
public final class PluginFault extends RuntimeException {
    private static final int MAX_QUOTED = 200;

    public PluginFault(String words) {
        super(words, null, false, false);
    }

    /** The fault of having thrown this. */
    public static PluginFault of(Throwable thrown) {
        if (thrown instanceof PluginFault) {
            return (PluginFault) thrown;
        }
        StackTraceElement[] frames = thrown.getStackTrace();
        return new PluginFault("threw " + quote(thrown) + (frames.length == 0 ? "" : " at " + quote(frames[0])));
    }

    /** Makes a plug-in's own text short, and safe to show. */
    static String quote(Object text) {
        return Setting.quote(Ascii.truncate(String.valueOf(text), MAX_QUOTED, "..."));
    }
}
