#pragma once

#include "bridge/lookup.h"
#include "time/panel_context.h"

class QMenu;
class QToolButton;

namespace tideline::widgets {

/// Pauses, steps and slows the engine's clock, in the order asked.
class ClockControls : public QObject {
    Q_OBJECT

public:
    explicit ClockControls(PanelContext& context);

    /// A chip for the toolbar, whose menu chooses the rate and the length of a step.
    QToolButton* make_rate_chip();
    void toggle_pause();
    /// Pauses it first, if it is running.
    void step();
    void return_to_real_time();

signals:
    void failed(const QString& message);

private:
    void fill_menu(QMenu& menu);
    void run(const std::vector<std::string>& statements);

    PanelContext& context_;
    std::unique_ptr<api::Session> session_;
    Lookup running_;
    std::uint64_t step_milliseconds_ = 100;
};

}  // namespace tideline::widgets
