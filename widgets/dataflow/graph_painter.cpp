#include "dataflow/graph_painter.h"

#include <QPainterPath>

#include "parts/badge.h"

namespace tideline::widgets {
namespace {

constexpr double kDimmedOpacity = 0.5;
constexpr double kLeastDetailedZoom = 0.55;

QFont edge_font() {
    return ui_font(11, QFont::DemiBold);
}

void paint_route(QPainter& painter, const QPolygonF& route, const QColor& color) {
    QPainterPath path(route.front());
    for (qsizetype i = 0; i < route.size(); i += 2) {
        const double middle = (route[i].x() + route[i + 1].x()) / 2;
        path.lineTo(route[i]);
        path.cubicTo({middle, route[i].y()}, {middle, route[i + 1].y()}, route[i + 1]);
    }
    painter.strokePath(path, QPen(color, 0));
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawPolygon(QPolygonF({{0, 0}, {-7, -3.5}, {-7, 3.5}}).translated(route.back()));
}

void paint_edge_label(QPainter& painter, const Graph::Edge& edge, const QRectF& box) {
    painter.setPen(QPen(theme().accent.ink, 1));
    painter.setBrush(theme().accent.wash);
    painter.drawRoundedRect(box, box.height() / 2, box.height() / 2);
    painter.setFont(edge_font());
    painter.drawText(box, Qt::AlignCenter, edge.label);
}

void draw_elided(QPainter& painter, const QRectF& room, const QString& text, int alignment = Qt::AlignLeft) {
    painter.drawText(room, alignment | Qt::AlignVCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(room.width())));
}

void paint_node(QPainter& painter, const Graph::Node& node, const QRectF& box, double zoom,
                bool is_selected) {
    const bool is_troubled = node.ink == Ink::Bad || node.ink == Ink::Caution;
    const QColor outline = is_troubled ? theme().tone(node.ink).ink : theme().outline;
    painter.setPen(QPen(is_selected ? theme().accent.ink : outline, is_selected ? 2 : 1));
    for (const QColor& fill :
         {is_selected ? theme().current_statement : theme().sunken, theme().heat(node.heat)}) {
        painter.setBrush(fill);
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
    }
    painter.setFont(ui_font(12, QFont::DemiBold));
    painter.setPen(theme().bad.ink);
    draw_elided(painter, remark_box(node, box), node.remark, Qt::AlignHCenter);

    const QRectF inside = box.adjusted(10, 4, -8, -4);
    painter.setPen(theme().text);
    if (zoom < kLeastDetailedZoom) {
        painter.setFont(ui_font(22, QFont::Medium));
        return draw_elided(painter, inside, node.title);
    }
    QRectF upper(inside.topLeft(), QSizeF(inside.width(), inside.height() / (node.detail.isEmpty() ? 2 : 3)));
    QRectF lower = upper.translated(0, inside.height() - upper.height());
    if (!node.detail.isEmpty()) {
        painter.setFont(ui_font(12));
        draw_elided(painter, upper.translated(0, upper.height()), node.detail);
    }
    if (node.volatility) {
        paint_badge_symbol(painter, QPointF(upper.right() - 8, upper.center().y()), *node.volatility);
        upper.setRight(upper.right() - 22);
    }
    painter.setFont(ui_font(13, QFont::DemiBold));
    draw_elided(painter, upper, node.title);
    painter.setFont(ui_font(12, node.ink == Ink::Muted ? QFont::Normal : QFont::DemiBold));
    painter.setPen(theme().tone(node.ink).ink);
    draw_elided(painter, lower, node.figure, Qt::AlignRight);
    lower.setRight(lower.right() - painter.fontMetrics().horizontalAdvance(node.figure) - 6);
    painter.setFont(ui_font(12));
    painter.setPen(theme().muted);
    draw_elided(painter, lower, node.note);
}

}  // namespace

QRectF edge_label_box(const Graph::Edge& edge, const QPolygonF& route) {
    if (edge.label.isEmpty()) return {};
    QRectF box(0, 0, QFontMetricsF(edge_font()).horizontalAdvance(edge.label) + 12, 18);
    box.moveCenter((route[0] + route[1]) / 2);
    return box;
}

QRectF remark_box(const Graph::Node& node, const QRectF& box) {
    return node.remark.isEmpty() ? QRectF() : QRectF(box.bottomLeft(), QSizeF(box.width(), 17));
}

void paint_graph(QPainter& painter, const Graph& graph, const GraphLayout& layout, const QRectF& exposed,
                 double zoom, std::optional<api::Id> selected) {
    painter.setRenderHint(QPainter::Antialiasing);
    const auto dim = [&](bool is_dimmed) { painter.setOpacity(is_dimmed ? kDimmedOpacity : 1); };
    const auto is_dimmed = [&](const Graph::Edge& edge) {
        return graph.nodes[edge.from].is_dimmed || graph.nodes[edge.to].is_dimmed;
    };
    for (std::size_t i = 0; i < graph.edges.size(); ++i) {
        if (!layout.routes[i].boundingRect().adjusted(0, -4, 0, 4).intersects(exposed)) continue;
        dim(is_dimmed(graph.edges[i]));
        paint_route(painter, layout.routes[i], graph.edges[i].is_active ? theme().accent.ink : theme().faint);
    }
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
        if (!layout.nodes[i].intersects(exposed)) continue;
        dim(graph.nodes[i].is_dimmed);
        paint_node(painter, graph.nodes[i], layout.nodes[i], zoom, graph.nodes[i].id == selected);
    }
    dim(false);
    for (std::size_t i = 0; i < graph.edges.size(); ++i) {
        if (const QRectF box = edge_label_box(graph.edges[i], layout.routes[i]); box.intersects(exposed))
            paint_edge_label(painter, graph.edges[i], box);
    }
}

}  // namespace tideline::widgets
