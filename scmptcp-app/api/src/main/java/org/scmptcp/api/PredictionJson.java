package org.scmptcp.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.onosproject.net.DeviceId;

/** Like {@link Json}, for a prediction. */
public final class PredictionJson {
    private PredictionJson() {
    }

    public static ObjectNode prediction(Prediction prediction) {
        ObjectNode json = Json.object()
                .put("summary", prediction.summary())
                .put("policy", prediction.policy())
                .put("rateBps", Math.round(prediction.rateBps()))
                .put("predictedBps", Math.round(prediction.predictedBps()))
                .put("affected", prediction.affected())
                .put("moved", prediction.moved())
                .put("stuck", prediction.stuck())
                .put("cutOff", prediction.cutOff());
        Json.with(json, "transfers", prediction.transfers(), PredictionJson::transfer);
        Json.with(json, "cutOffHosts", prediction.cutOffHosts(), Json::host);
        Json.with(json, "dependentHosts", prediction.dependentHosts(), Json::host);
        Json.with(json, "bottlenecks", prediction.bottlenecks(), link -> Json.object()
                .put("id", link.id())
                .put("capacityBps", Math.round(link.capacityBps()))
                .put("rateBps", Math.round(link.rateBps()))
                .put("predictedBps", Math.round(link.predictedBps()))
                .put("added", link.added()));
        return Json.withTexts(json, "caveats", prediction.caveats());
    }

    private static ObjectNode transfer(TransferPrediction transfer) {
        ObjectNode json = Json.flow(transfer.flow())
                .put("connection", transfer.connectionId().orElse(null))
                .put("client", transfer.client())
                .put("server", transfer.server())
                .put("effect", Json.name(transfer.effect()))
                .put("rateBps", Math.round(transfer.rateBps()))
                .put("predictedBps", Math.round(transfer.predictedBps()));
        addPaths(json.putArray("paths"), transfer.paths());
        addPaths(json.putArray("predictedPaths"), transfer.predictedPaths());
        return json;
    }

    private static void addPaths(ArrayNode json, List<List<DeviceId>> paths) {
        paths.forEach(path -> path.stream().map(DeviceId::toString).forEach(json.addArray()::add));
    }
}
