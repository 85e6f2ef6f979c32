package org.scmptcp.engine.plan;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.api.HandoverInfo.Stage;

/** The coming end of a link, and how far the engine is with it. */
@AutoValue
public abstract class Handover {
    /** Names the link, and has its last figures. */
    public abstract Contact contact();

    public abstract long endsAtMs();

    /** When the link's flows are to leave it. Until it has begun, that is an estimate. */
    public abstract long beginsAtMs();

    /** The terminal's next access link. */
    public abstract Optional<Contact> successor();

    public abstract Stage stage();

    /** The flows that are on the link now. */
    public abstract int flows();

    public static Handover of(Contact contact, long endsAtMs, long beginsAtMs, Optional<Contact> successor, Stage stage,
            int flows) {
        return new AutoValue_Handover(contact, endsAtMs, beginsAtMs, successor, stage, flows);
    }
}
