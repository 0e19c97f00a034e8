#include "dataflow/graph_view.h"

#include <QScrollBar>
#include <QWheelEvent>

#include <cmath>

#include "dataflow/graph_painter.h"

namespace tideline::widgets {
namespace {

constexpr double kLeastZoom = 0.01;
constexpr double kLeastLegibleZoom = 0.75;

}  // namespace

GraphView::GraphView() : Canvas(tr("Dataflow graph")), least_fitting_zoom_(kLeastLegibleZoom) {
    for (QScrollBar* bar : {horizontalScrollBar(), verticalScrollBar()}) bar->setSingleStep(24);
}

void GraphView::set_graph(Graph graph) {
    if (graph == graph_) return;
    GraphShape shape{graph.nodes.size()};
    for (const Graph::Edge& edge : graph.edges) shape.edges.emplace_back(edge.from, edge.to);
    const bool is_reshaped = shape != shape_ || graph.node_size != graph_.node_size;
    graph_ = std::move(graph);
    if (is_reshaped) {
        shape_ = std::move(shape);
        layout_ = lay_out_graph(shape_, graph_.node_size, graph_.gap);
        lay_out();
        if (least_fitting_zoom_) reveal_selection();
    }
    viewport()->update();
}

void GraphView::select(std::optional<api::Id> node) {
    selected_ = node;
    if (const auto index = selected_node()) setAccessibleDescription(graph_.nodes[*index].tooltip);
    reveal_selection();
    viewport()->update();
}

void GraphView::fit() {
    least_fitting_zoom_ = kLeastZoom;
    lay_out();
}

void GraphView::fit_legibly() {
    least_fitting_zoom_ = kLeastLegibleZoom;
    lay_out();
    reveal_selection();
}

void GraphView::zoom(double factor, QPointF about) {
    const QPointF place = to_viewport().inverted().map(about);
    least_fitting_zoom_.reset();
    zoom_ = std::clamp(zoom_ * factor, kLeastZoom, 2.5);
    lay_out();
    scroll_by(to_viewport().map(place) - about);
}

QRectF GraphView::label_box_of(std::size_t edge) const {
    return to_viewport().mapRect(edge_label_box(graph_.edges.at(edge), layout_.routes.at(edge)));
}

QRectF GraphView::remark_box_of(std::size_t node) const {
    return to_viewport().mapRect(remark_box(graph_.nodes.at(node), layout_.nodes.at(node)));
}

Picture GraphView::picture() const {
    return {accessibleName(), layout_.size.toSize().expandedTo({1, 1}), [this](QPainter& painter) {
                paint_graph(painter, graph_, layout_, QRectF({}, layout_.size), 1, std::nullopt);
            }};
}

QString GraphView::describe(const QPoint& point) const {
    if (const Graph::Edge* edge = edge_at(point)) return edge->tooltip;
    const Graph::Node* node = node_at(point);
    return node != nullptr ? node->tooltip : QString();
}

void GraphView::paint(QPainter& painter) const {
    painter.setTransform(to_viewport(), true);
    paint_graph(painter, graph_, layout_, to_viewport().inverted().mapRect(QRectF(area())), zoom_, selected_);
}

void GraphView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoom(std::pow(1.2, event->angleDelta().y() / 120.0), event->position());
    else
        Canvas::wheelEvent(event);
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    grabbed_at_ = event->position();
    for (std::size_t node = 0; node < graph_.nodes.size(); ++node) {
        if (remark_box_of(node).contains(event->position())) return emit remark_chosen(graph_.nodes[node].id);
    }
    if (const Graph::Edge* edge = edge_at(event->position()))
        emit edge_chosen(Graph::Edge(*edge));
    else if (const Graph::Node* node = node_at(event->position()))
        emit node_selected(node->id);
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    scroll_by(std::exchange(grabbed_at_, event->position()) - event->position());
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const Graph::Node* node = node_at(event->position())) emit node_opened(node->id);
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
        case Qt::Key_Left: return walk({-1, 0});
        case Qt::Key_Right: return walk({1, 0});
        case Qt::Key_Up: return walk({0, -1});
        case Qt::Key_Down: return walk({0, 1});
        case Qt::Key_Plus:
        case Qt::Key_Equal: return zoom(1.25, area().center());
        case Qt::Key_Minus: return zoom(0.8, area().center());
        case Qt::Key_0: return fit();
        case Qt::Key_Escape:
        case Qt::Key_Backspace: emit closed(); break;
        case Qt::Key_Return:
        case Qt::Key_Enter:
            if (selected_node()) emit node_opened(*selected_);
            break;
        default: Canvas::keyPressEvent(event);
    }
}

/// What is smaller than the viewport is centred in it.
QTransform GraphView::to_viewport() const {
    const QSizeF spare = (QSizeF(area().size()) - layout_.size * zoom_).expandedTo({0, 0}) / 2;
    return {zoom_,
            0,
            0,
            zoom_,
            std::floor(spare.width()) - horizontalScrollBar()->value(),
            std::floor(spare.height()) - verticalScrollBar()->value()};
}

void GraphView::lay_out() {
    if (least_fitting_zoom_ && !layout_.size.isEmpty()) {
        // By the whole widget, since the viewport's size depends on whether this needs scroll bars.
        const double whole =
            std::min(width() / layout_.size.width(), (height() - 12) / layout_.size.height()) /
            magnification();
        zoom_ = std::clamp(whole, *least_fitting_zoom_ / magnification(), 1.0);
    }
    const QSizeF overflow = layout_.size * zoom_ - QSizeF(area().size());
    horizontalScrollBar()->setPageStep(area().width());
    horizontalScrollBar()->setRange(0, std::max(static_cast<int>(overflow.width()), 0));
    verticalScrollBar()->setPageStep(area().height());
    verticalScrollBar()->setRange(0, std::max(static_cast<int>(overflow.height()), 0));
    viewport()->update();
}

void GraphView::scroll_by(QPointF pixels) {
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() + qRound(pixels.x()));
    verticalScrollBar()->setValue(verticalScrollBar()->value() + qRound(pixels.y()));
}

void GraphView::reveal_selection() {
    const auto index = selected_node();
    const QRectF shown = area();
    if (index && !shown.contains(box_of(*index).center()))
        scroll_by(box_of(*index).center() - shown.center());
}

std::optional<std::size_t> GraphView::selected_node() const {
    const auto found = std::ranges::find(graph_.nodes, selected_, &Graph::Node::id);
    return found == graph_.nodes.end() ? std::nullopt
                                       : std::optional<std::size_t>(found - graph_.nodes.begin());
}

const Graph::Node* GraphView::node_at(QPointF point) const {
    for (std::size_t node = 0; node < graph_.nodes.size(); ++node) {
        if (box_of(node).contains(point)) return &graph_.nodes[node];
    }
    return nullptr;
}

const Graph::Edge* GraphView::edge_at(QPointF point) const {
    for (std::size_t edge = graph_.edges.size(); edge-- > 0;) {
        if (label_box_of(edge).contains(point)) return &graph_.edges[edge];
    }
    return nullptr;
}

/// To the nearest node that way, with a strong liking for one in line.
void GraphView::walk(QPointF direction) {
    if (graph_.nodes.empty()) return;
    const auto from = selected_node();
    std::size_t best = from.value_or(0);
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t node = 0; from && node < graph_.nodes.size(); ++node) {
        const QPointF offset = layout_.nodes[node].center() - layout_.nodes[*from].center();
        const double along = QPointF::dotProduct(offset, direction);
        const double cost = along + 3 * (offset - along * direction).manhattanLength();
        if (along > 0 && cost < least) std::tie(best, least) = std::pair(node, cost);
    }
    emit node_selected(graph_.nodes[best].id);
}

}  // namespace tideline::widgets
