package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;

/** Who asks for something, and by which way. The front end has checked the login. */
@AutoValue
public abstract class Caller {
    /** The role that may act. */
    public static final String ADMIN = "admin";

    /** The way by which an order comes. */
    public enum FrontEnd {
        SHELL("the shell"),
        REST("REST"),
        /** A REST client that says so. */
        DASHBOARD("the dashboard"),
        /** Another application. */
        JAVA("the Java service"),
        /** ONOS's own commands, routes and files, which do not tell an application who used them. */
        ONOS("ONOS's own configuration");

        final String words;

        FrontEnd(String words) {
            this.words = words;
        }
    }

    public abstract FrontEnd frontEnd();

    /** Empty if it is not known. */
    public abstract Optional<String> user();

    public abstract boolean mayAct();

    public static Caller of(FrontEnd frontEnd, Optional<String> user, boolean mayAct) {
        return new AutoValue_Caller(frontEnd, user, mayAct);
    }
}
