package org.scmptcp.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import java.util.List;

/** Like {@link Json}, for traffic classes. {@link ScmptcpService#loadClasses} takes back what it writes. */
public final class ClassJson {
    private ClassJson() {
    }

    public static ObjectNode classes(List<ClassInfo> classes) {
        return Json.with(Json.object(), "classes", classes,
                each -> trafficClass(each.trafficClass()).put("source", Json.name(each.source())));
    }

    /** The same without their sources. */
    public static ObjectNode definitions(List<TrafficClass> classes) {
        return Json.with(Json.object(), "classes", classes, ClassJson::trafficClass);
    }

    private static ObjectNode trafficClass(TrafficClass each) {
        TrafficMatch match = each.match();
        ObjectNode json = Json.object().put("name", each.name());
        Json.withTexts(json, "prefixes", match.prefixes());
        Json.withTexts(json, "ports", match.ports());
        Json.withTexts(json, "protocols", Lists.transform(match.protocols(), Json::name));
        match.dscp().forEach(json.putArray("dscp")::add);
        return json.put("weight", each.weight()).put("lowDelay", each.lowDelay()).put("exclude", each.exclude());
    }
}
