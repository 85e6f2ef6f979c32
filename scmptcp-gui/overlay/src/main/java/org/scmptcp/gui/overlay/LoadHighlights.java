package org.scmptcp.gui.overlay;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.onosproject.ui.topo.Highlights;
import org.onosproject.ui.topo.LinkHighlight;
import org.onosproject.ui.topo.LinkHighlight.Flavor;
import org.onosproject.ui.topo.Mod;
import org.scmptcp.api.SubflowInfo;

/** Builds highlights from ONOS's own styles alone: GUI2 knows no others, and the classic GUI clears no others. */
final class LoadHighlights {
    static final String BOTTLENECK_MARK = "▲";

    /** The style from each percentage up. The legend in panel.html repeats these. */
    private static final NavigableMap<Long, Mod> STYLES = new TreeMap<>(Map.of(
            1L, new Mod("port-traffic-green"), 50L, new Mod("port-traffic-yellow"),
            75L, new Mod("port-traffic-orange"), 90L, new Mod("port-traffic-red")));

    private LoadHighlights() {
    }

    /** Every line in the colour of its load. A bottleneck is also dashed, and has a mark in its label. */
    static Highlights ofNetwork(List<Line> lines) {
        Highlights highlights = new Highlights();
        for (Line line : lines) {
            Map.Entry<Long, Mod> style = STYLES.floorEntry(percent(line));
            // The traffic styles work only with the secondary flavour.
            Flavor flavour = style == null ? Flavor.NO_HIGHLIGHT : Flavor.SECONDARY_HIGHLIGHT;
            LinkHighlight highlight = new LinkHighlight(line.id(), flavour).setLabel(label(line));
            if (style != null) {
                highlight.addMod(style.getValue());
            }
            highlights.add(line.bottleneck() ? highlight.addMod(LinkHighlight.MOD_ANIMATED) : highlight);
        }
        return highlights;
    }

    /** Labels alone, which also give the numbers of the subflows on a line. The colours are left to those subflows. */
    static Highlights ofConnection(List<Line> lines, List<SubflowInfo> subflows) {
        Highlights highlights = new Highlights();
        for (Line line : lines) {
            String numbers = numbersOn(line, subflows).mapToObj(number -> "#" + number).collect(joining(" "));
            highlights.add(new LinkHighlight(line.id(), Flavor.NO_HIGHLIGHT)
                    .setLabel(numbers.isEmpty() ? label(line) : numbers + " · " + label(line)));
        }
        return highlights;
    }

    /**
     * Repeats each highlight under the id of the other direction. After a link has gone down and returned, the classic
     * GUI may find it under only one of the two, and which depends on the order in which it heard of them.
     */
    static Highlights underBothIds(Highlights highlights, List<Line> lines) {
        for (Line line : lines) {
            LinkHighlight first = highlights.getLink(line.id());
            LinkHighlight second = new LinkHighlight(line.reverseId(), first.flavor()).setLabel(first.label());
            first.mods().forEach(second::addMod);
            highlights.add(second);
        }
        return highlights;
    }

    /** The subflows that use a line now, counted from 1 in the order of their opening. */
    static IntStream numbersOn(Line line, List<SubflowInfo> subflows) {
        return IntStream.rangeClosed(1, subflows.size())
                .filter(number -> isLive(subflows.get(number - 1)) && line.isOn(subflows.get(number - 1).path()));
    }

    static boolean isLive(SubflowInfo subflow) {
        return subflow.state() == SubflowInfo.State.ACTIVE || subflow.state() == SubflowInfo.State.CLOSING;
    }

    private static long percent(Line line) {
        return Math.round(100 * line.utilisation().orElse(0));
    }

    private static String label(Line line) {
        String load = line.utilisation().isPresent() ? percent(line) + "%" : "?";
        return line.bottleneck() ? BOTTLENECK_MARK + " " + load : load;
    }
}
