#pragma once

#include <QTimer>

#include "dataflow/graph_view.h"
#include "parts/callout.h"
#include "time/update_probe.h"

class QLineEdit;

namespace tideline::widgets {

/// The graph of all objects, or of one's operators. At the time cursor, or after a step of the clock, its
/// edges carry the updates that crossed them. It does nothing while it is out of sight.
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

signals:
    void object_selected(tideline::api::Id object);
    void updates_chosen(const tideline::widgets::Explanation& updates);
    void refreshed();

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Span {
        std::string timeline;
        Moment moment;
        bool is_step = false;

        bool operator==(const Span&) const = default;
    };

    void close_operators();
    void refresh();
    void show_objects();
    void show_operators();
    std::optional<std::set<api::Id>> chosen_objects() const;
    std::optional<Span> wanted_span() const;
    void probe_updates();
    QString describe_span() const;

    PanelContext& context_;
    GraphView* view_ = new GraphView;
    Readout* caption_ = new Readout(ui_font(12), Ink::Muted);
    QLineEdit* filter_;
    QToolButton *focus_, *back_;
    QWidget* tools_;

    std::optional<api::Id> selected_, opened_;
    Lookup operators_;
    std::optional<Span> span_;
    UpdateProbe probe_;
    QTimer refresh_timer_;
};

}  // namespace tideline::widgets
