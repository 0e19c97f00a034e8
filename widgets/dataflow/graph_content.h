// What the dataflow graph says about objects and about operators.
#pragma once

#include "dataflow/graph.h"
#include "dataflow/stages.h"
#include "time/span.h"
#include "time/update_probe.h"

namespace tideline::widgets {

struct ObjectGraphOptions {
    std::optional<std::set<api::Id>> shown;        ///< All, if nothing.
    std::optional<std::set<api::Id>> highlighted;  ///< Likewise.
    const UpdateProbe* updates = nullptr;  ///< If set, edges carry these, and not the live rates' glow.
    std::optional<Measure> coloring;
};

Graph object_graph(const PanelContext& context, const ObjectGraphOptions& options);
/// What the probe must ask for a span, with what stands still last, since it would hold a turn for ever.
std::vector<std::string> edge_queries(const api::Overview& overview, const Span& span);

struct OperatorGraphOptions {
    const UpdateProbe* updates = nullptr;
    std::optional<std::size_t> reached;  ///< In a walk, the last stage whose updates are shown.
    std::optional<Measure> coloring;
};

/// Each node's id is its stage's place.
Graph operator_graph(const Stages& stages, const OperatorGraphOptions& options);
std::vector<std::string> edge_queries(const Stages& stages);

}  // namespace tideline::widgets
