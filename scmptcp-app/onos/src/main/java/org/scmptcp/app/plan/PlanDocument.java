package org.scmptcp.app.plan;

import java.util.List;
import org.scmptcp.api.Orbit;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.Site;
import org.scmptcp.engine.plan.ContactPlan;

/** All that a contact plan's JSON says: the engine's part, and what is only for the map. */
final class PlanDocument {
    final ContactPlan plan;
    final List<Site> sites;
    final List<Orbit> orbits;

    PlanDocument(ContactPlan plan, List<Site> sites, List<Orbit> orbits) {
        this.plan = plan;
        this.sites = List.copyOf(sites);
        this.orbits = List.copyOf(orbits);
    }

    PlanInfo info(PlanInfo.Source source, long sinceMs) {
        return PlanInfo.builder().source(source).sinceMs(sinceMs).startMs(plan.startMs()).endMs(plan.endMs())
                .contacts(plan.contacts().size())
                .accessContacts((int) plan.contacts().stream().filter(each -> each.hostKey().isPresent()).count())
                .sites(sites).orbits(orbits).build();
    }
}
