#pragma once

#include <QTimer>

#include "dataflow/graph_view.h"
#include "dataflow/stages.h"
#include "parts/labels.h"
#include "time/span.h"
#include "time/update_probe.h"

class QLineEdit;
class QMenu;
class QToolButton;

namespace tideline::widgets {

/// The graph of all objects, or of one's operators, coloured by what each costs. At the time cursor, or while
/// the clock is paused, its edges carry the updates that crossed them. It does nothing while it is out of
/// sight.
class DataflowPanel : public QWidget {
    Q_OBJECT

public:
    explicit DataflowPanel(PanelContext& context);

    GraphView& view() const { return *view_; }
    /// For its tab's corner.
    QWidget* tools() const { return tools_; }
    QString caption() const { return caption_->text(); }
    void select(api::Id object);
    /// Shows the operators that do its work.
    void open(api::Id object);

    /// Of the object that is open. There are none while all objects are shown.
    const Stages& stages() const { return stages_; }
    std::optional<std::size_t> selected_stage() const { return stage_; }
    void select_stage(std::optional<std::size_t> place);
    /// To the next or the previous operator that the updates in view reach. Those after it are held back.
    void walk(api::Direction direction);

signals:
    void object_selected(tideline::api::Id object);
    void stage_selected();
    /// The user wants to see what the selected stage dropped.
    void drops_chosen();
    /// `from` has the query of the edge's rows.
    void edge_chosen(const tideline::widgets::Stage& from, const QString& to,
                     const tideline::widgets::Span& span);
    void refreshed();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void connect_view();
    void close_operators();
    void refresh();
    void show_objects();
    void show_operators();
    void choose_edge(const Graph::Edge& edge);
    void fill_color_menu(QMenu& menu);
    void fill_ranking(QMenu& menu);
    const api::Object* opened_object() const;
    std::optional<std::set<api::Id>> chosen_objects() const;
    std::optional<Span> span_of_objects() const;
    void probe_updates(std::optional<Span> span, std::vector<std::string> queries,
                       const std::string& cluster);
    bool has_updates(const Stage& stage) const;
    QString describe_span() const;

    PanelContext& context_;
    GraphView* view_ = new GraphView;
    Readout* caption_ = new Readout(ui_font(12), Ink::Muted);
    QLineEdit* filter_;
    QToolButton *focus_, *back_, *color_;
    QWidget *walk_, *tools_;

    std::optional<api::Id> selected_;
    std::string opened_;  ///< By its name, so that it stays open when it is replaced.
    Stages stages_;
    std::optional<std::size_t> stage_;
    bool is_walking_ = false;
    std::optional<Measure> coloring_ = Measure::Time;
    std::optional<Span> span_;
    std::vector<std::string> probed_;
    UpdateProbe probe_;
    QTimer refresh_timer_;
};

}  // namespace tideline::widgets
