#pragma once

#include "theme/theme.h"
#include "tideline/overview.h"

namespace tideline::widgets {

/// Objects or operators, as they are to be drawn. Each node comes after its inputs.
struct Graph {
    struct Node {
        api::Id id = 0;
        QString title;
        QString detail;  ///< If there is any, a line of its own under the title.
        QString note;    ///< On the last line.
        QString figure;  ///< Beside the note, in `ink`.
        Ink ink = Ink::Muted;
        std::optional<api::Volatility> volatility;
        QString tooltip;
        bool is_dimmed = false;
        double heat = 0;  ///< Its share of the cost, from 0 to 1.
        QString remark;   ///< Under the box, as a warning.

        bool operator==(const Node&) const = default;
    };
    struct Edge {
        std::size_t from = 0, to = 0;
        QString label;
        QString tooltip;
        bool is_active = false;

        bool operator==(const Edge&) const = default;
    };

    std::vector<Node> nodes;
    std::vector<Edge> edges;
    QSizeF node_size{196, 48};
    QSizeF gap{64, 10};
    QString placeholder;  ///< Shown if there are no nodes.

    bool operator==(const Graph&) const = default;
};

}  // namespace tideline::widgets
