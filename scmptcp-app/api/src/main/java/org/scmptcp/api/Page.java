package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;

/**
 * A part of a list.
 *
 * @param <T> the type of its items
 */
@AutoValue
public abstract class Page<T> {
    public abstract List<T> items();

    /** How many match, on all pages. */
    public abstract int total();

    public abstract int offset();

    public abstract int limit();

    public static <T> Page<T> of(List<T> items, int total, int offset, int limit) {
        return new AutoValue_Page<>(List.copyOf(items), total, offset, limit);
    }
}
