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

    // For a dashboard, which shows all its tiles at once. From the first call, the plot shows only what these
    // give it.
    void prepare(api::Time time, std::function<void()> ready);
    void show_prepared();

signals:
    void object_selected(tideline::api::Id object);
    void window_questioned(tideline::api::Id view, std::optional<double> end);
    void plotted();
    /// It needs to be prepared again, for the same time.
    void outdated();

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
    void take_scene(const EventScene& scene);
    void end_preparing();
    void fill_menu(QMenu& menu);
    void question_window();

    PanelContext& context_;
    api::Id selected_ = 0;
    std::optional<Choice> choice_;
    std::unique_ptr<ArrivalFeed> feed_;
    std::optional<QDeadlineTimer> retry_;  ///< Set once the feed has failed.
    std::string timeline_;
    std::optional<api::Time> paced_time_;
    std::function<void()> ready_;  ///< Until the scene of that time has come.
    std::optional<EventScene> prepared_;
    QString emptiness_;
    SceneRequest request_;

    EventPlot* plot_ = new EventPlot;
    QToolButton *subject_, *why_;
    QWidget* tools_;
};

}  // namespace tideline::widgets
