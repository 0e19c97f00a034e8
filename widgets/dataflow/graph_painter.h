#pragma once

#include <QPainter>

#include "dataflow/graph.h"
#include "dataflow/graph_layout.h"

namespace tideline::widgets {

/// Where an edge's label is, in the graph's coordinates.
QRectF edge_label_box(const Graph::Edge& edge, const QPolygonF& route);

/// Likewise, a node's remark.
QRectF remark_box(const Graph::Node& node, const QRectF& box);

/// Only what falls in `exposed`. Far out, nodes keep just their names, in larger type.
void paint_graph(QPainter& painter, const Graph& graph, const GraphLayout& layout, const QRectF& exposed,
                 double zoom, std::optional<api::Id> selected);

}  // namespace tideline::widgets
