#pragma once

#include "events/arrival_feed.h"
#include "events/event_plot.h"

class QMenu;
class QToolButton;

namespace tideline::widgets {

/// The plot of event time against arrival, for the watermarked relation that the selected object is or
/// reads. Out of sight, it holds no subscription.
class EventTimePanel : public QWidget {
    Q_OBJECT

public:
    explicit EventTimePanel(PanelContext& context);

    /// For the corner of its tab.
    QWidget* tools() const { return tools_; }
    EventPlot& plot() const { return *plot_; }
    /// Whether the plot has yet to show something that has come.
    bool behind() const { return feed_ != nullptr && feed_->behind(); }
    void select(api::Id object);
    /// Has it show that time in place of the latest, while there is no cursor.
    void set_present(api::Time time);

signals:
    void object_selected(tideline::api::Id object);
    void window_questioned(tideline::api::Id view, std::optional<double> end);
    void plotted();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// What the feed was made for.
    struct Choice {
        api::Id relation = 0;
        api::Id view = 0;
        bool is_in_trouble = false;

        bool operator==(const Choice&) const = default;
    };

    Choice choose() const;
    void refresh();
    void start_feed(bool is_retry);
    void request_scene();
    void fill_menu(QMenu& menu);
    void question_window();

    PanelContext& context_;
    api::Id selected_ = 0;
    std::optional<Choice> choice_;
    std::unique_ptr<ArrivalFeed> feed_;
    std::optional<QDeadlineTimer> retry_;  ///< Set once the feed has failed.
    std::string timeline_;
    std::optional<api::Time> present_;
    SceneRequest request_;

    EventPlot* plot_ = new EventPlot;
    QToolButton *subject_, *why_;
    QWidget* tools_;
};

}  // namespace tideline::widgets
