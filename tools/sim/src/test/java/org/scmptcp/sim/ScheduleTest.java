package org.scmptcp.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.PlainRule;

/** Links and antennas that come and go, on a lattice of 1 2 over 3 4. */
class ScheduleTest {
    private static final double SITE_MBPS = 5;

    private final Stage stage = new Stage(2, 2, "shortest");

    ScheduleTest() {
        stage.job.scenario.durationS = 100;
    }

    private void contact(double fromS, double toS, double mbps, double delayMs) {
        Job.Contact contact = new Job.Contact();
        contact.a = "1";
        contact.b = "2";
        contact.fromS = fromS;
        contact.toS = toS;
        contact.mbps = mbps;
        contact.delayMs = delayMs;
        stage.job.scenario.contacts.add(contact);
    }

    /** Each antenna is a list such as "1:0-20 3:40-100": a switch, and the seconds of its window. */
    private void site(String name, String... antennas) {
        Job.Site site = new Job.Site();
        site.name = name;
        site.mbps = SITE_MBPS;
        for (String antenna : antennas) {
            List<Job.Window> windows = new ArrayList<>();
            for (String text : antenna.split(" ")) {
                String[] parts = text.split("[:-]");
                Job.Window window = new Job.Window();
                window.switchName = parts[0];
                window.fromS = Double.parseDouble(parts[1]);
                window.toS = Double.parseDouble(parts[2]);
                window.delayMs = 2;
                windows.add(window);
            }
            site.antennas.add(windows);
        }
        stage.job.scenario.sites.add(site);
    }

    /** Connects a site with a host at switch 2. */
    private void connect(String site, boolean siteSends) {
        Job.Connection plan = stage.connect("2", "2", 100);
        plan.senderSite = siteSends ? site : null;
        plan.receiverSite = siteSends ? null : site;
    }

    private void connectSites(String sender, String receiver) {
        Job.Connection plan = stage.connect("2", "2", 100);
        plan.senderSite = sender;
        plan.receiverSite = receiver;
    }

    private List<Long> missedAndCut() {
        return List.of(stage.engine().counted(Counter.HANDOVER_MISSED), (long) stage.transfer().subflowsCut);
    }

    private double outageS() {
        return stage.transfer().outages.longestUs().orElseThrow() / 1e6;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyThePlanSavesASubflowFromALinksEnd(boolean plan) {
        stage.job.plan = plan;
        stage.job.scenario.controlDelayMs = 100;
        contact(0, 20, 25, 10);
        stage.connect("1", "2", 100);
        stage.runUntil(5);
        assertEquals(List.of("1-2"), stage.paths());
        assertEquals(1, stage.runUntil(25).schedule.linkHandovers);
        assertEquals(List.of("1-3-4-2"), stage.paths());
        assertEquals(plan ? 0 : 1, stage.transfer().subflowsCut);
        // The news takes 101 ms, and the new rules 110.
        assertEquals(plan ? 0 : 0.211, outageS(), 1e-3);
    }

    @Test
    void touchingContactsChangeTheFiguresAndCutNothing() {
        contact(0, 10, 20, 10);
        contact(10, 100, 8, 30);
        stage.connect("1", "2", 100);
        stage.runUntil(9);
        assertEquals(List.of(20.0, 12.0), List.of(stage.mbps(), stage.subflows().get(0).forth.delayMs()));
        assertEquals(0, stage.runUntil(100).schedule.linkHandovers);
        assertEquals(List.of(8.0, 32.0), List.of(stage.mbps(), stage.subflows().get(0).forth.delayMs()));
        assertEquals(0, outageS());
    }

    @Test
    void linkIsUpOnlyInAContactAndWhileItHasNotFailed() {
        contact(10, 100, 25, 10);
        Simulation simulation = stage.runUntil(1);
        simulation.setLink("1", "2", true);
        stage.runUntil(5);
        assertEquals(6, stage.engine().topology().edges().size());
        simulation.setLink("1", "2", false);
        stage.runUntil(15);
        assertEquals(6, stage.engine().topology().edges().size());
        simulation.setLink("1", "2", true);
        stage.runUntil(16);
        assertEquals(8, stage.engine().topology().edges().size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void agentFollowsItsAntennasAtTheCostOfACutEach(boolean siteSends) {
        site("s", "1:0-30 4:50-100", "3:20-60");
        connect("s", siteSends);
        stage.runUntil(25);
        assertEquals(2 * SITE_MBPS, stage.mbps());
        stage.runUntil(35);
        assertEquals(1, stage.subflows().size());
        assertEquals(2, stage.runUntil(70).schedule.accessHandovers);
        assertEquals(List.of(siteSends ? "4-2" : "2-4"), stage.paths());
        assertEquals(List.of(2, 0.0), List.of(stage.transfer().subflowsCut, outageS()));
    }

    /** At the second handover, only a command with an address id revives the pair that the controller closed. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void planClosesSubflowsBeforeTheirAntennaGoes(boolean siteSends) {
        stage.job.plan = true;
        site("s", "1:0-30 4:50-100", "3:20-60");
        connect("s", siteSends);
        stage.runUntil(70);
        assertEquals(List.of(siteSends ? "4-2" : "2-4"), stage.paths());
        assertEquals(List.of(0, 0.0), List.of(stage.transfer().subflowsCut, outageS()));
    }

    /** The host pairs one end's new antenna with the other's old one, too late for a command in mid-connection. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void joinOnALinkThatIsAboutToEndIsRefusedInItsHandshake(boolean clientsEnds) {
        stage.job.plan = true;
        site("ending", "1:0-30", "3:20-100");
        site("rising", "2:0-40", "4:29.83-100");
        connectSites(clientsEnds ? "ending" : "rising", clientsEnds ? "rising" : "ending");
        stage.runUntil(50);
        assertEquals(List.of(clientsEnds ? "3-4" : "4-3"), stage.paths());
        assertEquals(1, stage.engine().counted(Counter.REFUSED));
        assertEquals(List.of(0L, 0L), missedAndCut());
    }

    @Test
    void joinThatLastsLongestIsKeptThoughItsLinkIsBeingLeft() {
        stage.job.plan = true;
        site("s", "1:0-30", "4:27.5-31");
        connect("s", true);
        stage.runUntil(30.5);
        assertEquals(List.of("4-2"), stage.paths());
        assertEquals(List.of(0L, 0L), missedAndCut());
    }

    /** Both subflows fill the link from 2 to 1, so the policy would close the longer. */
    @Test
    void policyLeavesTheSubflowThatLastsLongest() {
        stage.job.plan = true;
        stage.job.settings.put("policy", "lba-adjust");
        stage.job.scenario.links.removeIf(link -> link.b.equals("4"));
        site("s", "1:0-25", "3:5-100");
        stage.job.scenario.sites.get(0).mbps = 100;
        connect("s", false);
        stage.runUntil(30);
        assertEquals(List.of("2-1-3"), stage.paths());
        assertEquals(List.of(0L, 0L), missedAndCut());
    }

    /** The second close is due while copies still come from the subflow that the first has ended. */
    @ParameterizedTest
    @ValueSource(doubles = {30.4, 30.8, 31.2})
    void commandDoesNotFollowASubflowThatHasBeenClosed(double secondEndS) {
        stage.job.plan = true;
        stage.job.scenario.controlDelayMs = 250;
        site("a", "1:0-30", "3:10-100");
        site("b", "2:0-" + secondEndS, "4:10-100");
        connectSites("a", "b");
        stage.runUntil(40);
        assertEquals(List.of(0L, 0L), missedAndCut());
        assertEquals(List.of(3L, 3L), List.of(stage.engine().counted(Counter.COMMAND_SENT),
                stage.engine().counted(Counter.COMMAND_CONFIRMED)));
    }

    @Test
    void policyOpensNothingOnALinkThatIsBeingLeft() {
        stage.job.plan = true;
        stage.job.settings.put("policy", "lba");
        site("s", "1:0-30");
        stage.job.scenario.sites.get(0).mbps = 100;
        connect("s", true);
        connect("s", true);
        stage.job.scenario.connections.get(0).stopS = 10;
        stage.job.scenario.connections.get(1).startS = 28;
        Simulation simulation = stage.runUntil(5);
        assertEquals(2, stage.subflows().size());
        stage.runUntil(29.5);
        assertEquals(1, simulation.transfers.get(1).established().count());
    }

    @Test
    void switchCanLabelFramesBeforeItsAntennaComesAndNotLongAfter() {
        stage.job.plan = true;
        site("s", "1:0-50", "3:40-100");
        connect("s", true);
        Simulation simulation = stage.runUntil(15);
        Nic server = stage.subflows().get(0).to;
        Function<String, List<PlainRule.Takes>> rulesAt = name -> Lists.transform(
                simulation.tables.plainRules(simulation.network.named(name), server), PlainRule::takes);
        assertEquals(List.of(), rulesAt.apply("3"));
        stage.runUntil(31);
        assertEquals(List.of(PlainRule.Takes.FROM_HOSTS), rulesAt.apply("3"));
        stage.runUntil(61);
        assertEquals(List.of(List.of(), List.of()), List.of(rulesAt.apply("1"), rulesAt.apply("4")));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void strandedSubflowGoesOnWhenItsAddressReturns(boolean siteSends) {
        site("s", "1:0-10 4:15-100");
        connect("s", siteSends);
        stage.runUntil(12);
        assertEquals(2, outageS());
        stage.runUntil(20);
        assertEquals(List.of(1, SITE_MBPS), List.of(stage.subflows().get(0).pathId, stage.mbps()));
        assertEquals(5.5, outageS(), 0.5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyAClientRecoversFromAGapOnAnotherAntenna(boolean siteSends) {
        site("s", "1:0-10", "4:15-100");
        connect("s", siteSends);
        stage.runUntil(30);
        assertEquals(siteSends ? 5.1 : 20, outageS(), 0.1);
    }

    @Test
    void connectionsWaitForCoverageAndShareTheAntenna() {
        site("s", "1:5-5.03", "4:10-100");
        connect("s", true);
        connect("s", true);
        stage.runUntil(9);
        assertEquals(Optional.empty(), stage.transfer().outages.longestUs());
        stage.runUntil(15);
        assertEquals(List.of(SITE_MBPS / 2, 0.0), List.of(stage.mbps(), outageS()));
    }

    @Test
    void addressIdsCountFromTheFirstSubflowsAddress() {
        site("s", "1:5-100", "4:0-100");
        connect("s", true);
        stage.runUntil(10);
        stage.open(0, Optional.of(1));
        stage.runUntil(15);
        assertEquals(List.of("4-2", "1-2", "1-2"), stage.paths());
    }

    @Test
    void newAddressTakesThePlaceOfAnExtraSubflow() {
        stage.job.scenario.maxSubflows = 2;
        site("s", "1:0-100", "4:10-100");
        connect("s", true);
        stage.runUntil(2);
        stage.open(0, Optional.empty());
        stage.runUntil(9);
        assertTrue(stage.subflows().get(1).extra);
        stage.runUntil(12);
        assertEquals(List.of("1-2", "4-2"), stage.paths());
    }
}
