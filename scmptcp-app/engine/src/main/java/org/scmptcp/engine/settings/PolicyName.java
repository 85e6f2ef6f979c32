package org.scmptcp.engine.settings;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * What the setting {@code policy} holds: a built-in {@link Policy}, or the name of a plug-in, which need not be there.
 * The dot in a plug-in's name keeps it apart from every built-in one, and from their misspellings.
 */
public interface PolicyName {
    /** The policy that routes unless a plug-in does. */
    Policy builtIn();

    /** Takes a name in either case. */
    static PolicyName parse(String text) {
        String name = text.toLowerCase(Locale.ROOT);
        for (Policy policy : Policy.values()) {
            if (policy.toString().equals(name)) {
                return policy;
            }
        }
        checkArgument(Plugin.isValid(name), "%s is not one of %s, nor a plug-in's name such as example.least-delay",
                Setting.quote(text), List.of(Policy.values()));
        return new AutoValue_PolicyName_Plugin(name);
    }

    /** The name of a plug-in. */
    @AutoValue
    abstract class Plugin implements PolicyName {
        private static final int MAX_LENGTH = 64;
        private static final Pattern FORM = Pattern.compile("[a-z][a-z0-9-]*(\\.[a-z0-9][a-z0-9-]*)+");

        abstract String name();

        public static boolean isValid(String name) {
            return name.length() <= MAX_LENGTH && FORM.matcher(name).matches();
        }

        @Override
        public final Policy builtIn() {
            return Policy.UTILITY;
        }

        @Override
        public final String toString() {
            return name();
        }
    }
}
