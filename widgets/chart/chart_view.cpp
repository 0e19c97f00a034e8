#include "chart/chart_view.h"

#include <QPainter>

#include "parts/card.h"

namespace tideline::widgets {
namespace {

constexpr std::size_t kMostLinesSummedAtOnce = 2000;

}  // namespace

ChartView::ChartView(const ResultSource& source) : source_(source) {
    controls_->setContentsMargins(10, 0, 10, 4);
    caption_->setContentsMargins(12, 0, 10, 0);
    stack_in(this, {controls_, caption_, canvas_});
    connect(controls_, &ChartControls::changed, this, [this](const ChartSpec& spec) {
        if (!is_fitted_) return;
        spec_ = spec;
        replot();
        emit spec_changed();
    });
    connect(canvas_, &ChartCanvas::resized, this, &ChartView::replot);
}

void ChartView::set_spec(const ChartSpec& spec) {
    spec_ = spec;
    is_fitted_ = false;
}

void ChartView::refresh(const QString& placeholder) {
    placeholder_ = placeholder;
    if (const Sheet& sheet = *source_.sheet(); !is_fitted_ && sheet.is_loaded()) {
        spec_ = fit_chart(spec_, sheet, source_.result());
        controls_->show_spec(spec_, source_.result());
        is_fitted_ = true;
        emit spec_changed();
    }
    replot();
}

Picture ChartView::picture(const QString& title) const {
    constexpr int kTitleHeight = 46;
    const Picture chart = canvas_->picture();
    return {title, chart.size + QSize(0, kTitleHeight), [=, caption = caption_->text()](QPainter& painter) {
                painter.setFont(ui_font(14, QFont::DemiBold));
                painter.setPen(theme().text);
                painter.drawText(14, 22, title);
                painter.setFont(ui_font(12));
                painter.setPen(theme().muted);
                painter.drawText(14, 40, caption);
                painter.translate(0, kTitleHeight);
                chart.paint(painter);
            }};
}

void ChartView::replot() {
    const ResultSnapshot result = source_.snapshot();
    const bool is_ready = is_fitted_ && result.sheet->is_loaded();
    // Another moment's picture must not stand under this one's time.
    if (std::exchange(plotted_moment_, source_.moment()) != source_.moment() || !is_ready) {
        summing_.abandon();
        show_data(std::make_shared<ChartData>(), is_ready ? tr("Summing…") : placeholder_);
    }
    is_stale_ = summing_.busy();
    if (is_stale_ || !is_ready) return;

    const auto work = [result, spec = spec_, height = canvas_->plot_height()] {
        return std::make_shared<const ChartData>(plot(result, spec, height));
    };
    const auto show = [this](const ChartDataPtr& data) {
        show_data(data, placeholder_);
        emit plotted();
        if (is_stale_) replot();
    };
    const std::size_t history = spec_.x.isEmpty() ? result.history->lines(SheetPart::Changes).size() : 0;
    if (result.sheet->lines(SheetPart::Rows).size() + history <= kMostLinesSummedAtOnce)
        show(work());
    else
        summing_.run(work, show);
}

void ChartView::show_data(const ChartDataPtr& data, const QString& message) {
    canvas_->stage(data, message);
    canvas_->show_staged();
    caption_->set_text(describe_chart(*data));
}

QString describe_chart(const ChartData& data) {
    return data.note.isEmpty() || data.empty() ? data.caption : data.caption + " · " + data.note;
}

}  // namespace tideline::widgets
