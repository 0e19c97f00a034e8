#include "time/clock_controls.h"

#include <QMenu>
#include <QToolButton>

#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr const char* kFreeze = "ALTER SYSTEM SET clock = 'manual'";

QString format_rate(double rate) {
    return QString::number(rate) + "×";
}

}  // namespace

ClockControls::ClockControls(PanelContext& context)
    : context_(context), session_(context.engine.connect(api::Listing::Unlisted)) {}

QToolButton* ClockControls::make_rate_chip() {
    QToolButton* chip = make_menu_chip(tr("Clock rate and step"), [this](QMenu& menu) { fill_menu(menu); });
    set_chip_choice(*chip, format_rate(1));
    connect(&context_.feed, &OverviewFeed::updated, chip, [chip](const OverviewPtr& overview) {
        set_chip_choice(*chip, format_rate(overview->clock.rate));
    });
    return chip;
}

void ClockControls::toggle_pause() {
    run({context_.overview().clock.frozen ? "ALTER SYSTEM SET clock = 'running'" : kFreeze});
}

void ClockControls::step() {
    run({kFreeze, "CALL tideline.step('" + std::to_string(step_milliseconds_) + " ms')"});
}

void ClockControls::return_to_real_time() {
    run({"ALTER SYSTEM SET clock = 'wall'"});
}

void ClockControls::fill_menu(QMenu& menu) {
    for (const double rate : {0.01, 0.1, 0.25, 0.5, 1.0, 2.0, 10.0}) {
        add_choice(
            menu, tr("Run at %1").arg(format_rate(rate)), context_.overview().clock.rate == rate,
            [this, rate] { run({"ALTER SYSTEM SET clock_rate = " + QString::number(rate).toStdString()}); });
    }
    menu.addSeparator();
    for (const std::uint64_t step : {1, 10, 100, 1000, 10'000})
        add_choice(menu, tr("Step by %1").arg(format_duration(step)), step == step_milliseconds_,
                   [this, step] { step_milliseconds_ = step; });
}

void ClockControls::run(const std::vector<std::string>& statements) {
    running_.ask(*session_, statements, [this](const Answer& answer) {
        if (answer.failure) emit failed(QString::fromStdString(answer.failure->message));
    });
}

}  // namespace tideline::widgets
