#pragma once

#include "dataflow/graph.h"
#include "dataflow/graph_layout.h"
#include "parts/canvas.h"
#include "parts/picture.h"

namespace tideline::widgets {

/// A graph to pan, zoom and walk. It is laid out again only when its shape changes.
class GraphView : public Canvas {
    Q_OBJECT

public:
    GraphView();

    const Graph& graph() const { return graph_; }
    void set_graph(Graph graph);
    void select(std::optional<api::Id> node);
    /// Both keep fitting until the user zooms. The second shows only as much as can still be read.
    void fit();
    void fit_legibly();
    void zoom(double factor, QPointF about);
    /// In the viewport.
    QRectF box_of(std::size_t node) const { return to_viewport().mapRect(layout_.nodes.at(node)); }
    QRectF label_box_of(std::size_t edge) const;
    QRectF remark_box_of(std::size_t node) const;
    QString describe(const QPoint& point) const override;
    Picture picture() const;

signals:
    void node_selected(tideline::api::Id node);
    void node_opened(tideline::api::Id node);
    void edge_chosen(const tideline::widgets::Graph::Edge& edge);
    void remark_chosen(tideline::api::Id node);
    void closed();

protected:
    void paint(QPainter& painter) const override;
    QString placeholder() const override { return graph_.nodes.empty() ? graph_.placeholder : QString(); }
    void lay_out() override;

    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QTransform to_viewport() const;
    void scroll_by(QPointF pixels);
    void reveal_selection();
    std::optional<std::size_t> selected_node() const;
    const Graph::Node* node_at(QPointF point) const;
    const Graph::Edge* edge_at(QPointF point) const;
    void walk(QPointF direction);

    Graph graph_;
    GraphShape shape_;
    GraphLayout layout_;
    std::optional<api::Id> selected_;
    double zoom_ = 1;
    std::optional<double> least_fitting_zoom_;  ///< Nothing once the user has zoomed.
    QPointF grabbed_at_;
};

}  // namespace tideline::widgets
