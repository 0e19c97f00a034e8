#include "chart/chart_view.h"

#include <QBoxLayout>
#include <QComboBox>

#include "bridge/event_times.h"
#include "parts/controls.h"
#include "parts/labels.h"

namespace tideline::widgets {
namespace {

constexpr std::size_t kMostLinesSummedAtOnce = 2000;

std::optional<std::size_t> chosen_column(const QComboBox& box) {
    return box.currentData().isValid() ? std::optional<std::size_t>(box.currentData().toUInt())
                                       : std::nullopt;
}

}  // namespace

ChartView::ChartView(const ResultSource& source)
    : source_(source),
      kind_(new Segments({tr("Line"), tr("Bar")})),
      x_(make_combo(tr("Along the bottom"))),
      y_(make_combo(tr("Value"))) {
    const api::Started& result = source.result();
    if (result.subscription && !result.enveloped) x_->addItem(tr("virtual time"));
    y_->addItem(tr("count of rows"));
    for (uint column = 0; const api::ResultColumn& each : row_columns(result)) {
        x_->addItem(QString::fromStdString(each.name), column);
        if (each.category == api::ResultColumn::Category::Number)
            y_->addItem(QString::fromStdString(each.name), column);
        ++column;
    }

    auto* choices = new QHBoxLayout;
    choices->setContentsMargins(10, 0, 10, 2);
    choices->addWidget(kind_);
    choices->addWidget(y_, 1);
    choices->addWidget(make_label(ui_font(13), Ink::Muted, tr("by")));
    choices->addWidget(x_, 1);
    choices->setSpacing(6);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(choices);
    layout->addWidget(plot_, 1);
    y_->setToolTip(tr("Rows that share a place along the bottom are summed."));

    connect(kind_, &Segments::chosen, this, &ChartView::choice_changed);
    for (const QComboBox* box : {x_, y_})
        connect(box, &QComboBox::currentIndexChanged, this, &ChartView::choice_changed);
    connect(this, &ChartView::choice_changed, this, [this] {
        has_chosen_ = true;
        replot();
    });
}

void ChartView::refresh(const QString& placeholder) {
    placeholder_ = placeholder;
    // A result that has emptied, as at the end of a log, does not show what would suit its rows.
    const Sheet& sheet = *source_.sheet();
    const bool has_emptied = sheet.last_change() && sheet.unfiltered(SheetPart::Rows).copies() == 0;
    if (!has_chosen_ && sheet.is_loaded() && !has_emptied) choose_at_first(sheet);
    replot();
}

QStringList ChartView::save_choice() const {
    if (!has_chosen_) return {};
    return {choice().kind == ChartChoice::Kind::Bar ? "bar" : "line", x_->currentText(), y_->currentText()};
}

void ChartView::restore_choice(const QStringList& saved) {
    if (saved.size() != 3 || x_->findText(saved[1]) < 0 || y_->findText(saved[2]) < 0) return;
    has_chosen_ = true;
    kind_->set_current(
        static_cast<int>(saved[0] == "bar" ? ChartChoice::Kind::Bar : ChartChoice::Kind::Line));
    x_->setCurrentText(saved[1]);
    y_->setCurrentText(saved[2]);
}

ChartChoice ChartView::choice() const {
    return {static_cast<ChartChoice::Kind>(kind_->current()), chosen_column(*x_), chosen_column(*y_)};
}

/// The last number: over time if there is one row, and otherwise by the first column of text, or the first.
void ChartView::choose_at_first(const Sheet& sheet) {
    has_chosen_ = true;
    const auto& columns = row_columns(source_.result());
    y_->setCurrentIndex(y_->count() - 1);
    if (sheet.unfiltered(SheetPart::Rows).size() <= 1 || columns.size() <= 1) return;
    const auto text =
        std::ranges::find(columns, api::ResultColumn::Category::Text, &api::ResultColumn::category);
    const auto* label = text == columns.end() ? &columns.front() : &*text;
    x_->setCurrentIndex(x_->findData(static_cast<uint>(label - columns.data())));
    const bool is_dated = is_dated_type(label->type);
    kind_->set_current(static_cast<int>(is_dated ? ChartChoice::Kind::Line : ChartChoice::Kind::Bar));
}

void ChartView::replot() {
    const SheetPtr sheet = source_.sheet();
    const ChartChoice chosen = choice();
    // Another moment's picture must not stand under this one's time.
    if (std::exchange(plotted_moment_, source_.moment()) != source_.moment() || !sheet->is_loaded()) {
        summing_.abandon();
        plot_->show_series({}, chosen.kind, sheet->is_loaded() ? tr("Summing…") : placeholder_);
    }
    is_stale_ = summing_.busy();
    if (is_stale_ || !sheet->is_loaded()) return;

    const SheetPtr history = source_.live_sheet();
    const auto work = [sheet, history, chosen, columns = row_columns(source_.result()),
                       clock = source_.result().unix_milliseconds,
                       time = source_.as_of().value_or(sheet->time()), history_time = source_.live_time()] {
        return chosen.x ? series_by_column(*sheet, columns, chosen)
                        : series_over_time(*sheet, time, *history, history_time, chosen, clock);
    };
    const auto show = [this, kind = chosen.kind](const Series& series) {
        plot_->show_series(series, kind, series.note.isEmpty() ? placeholder_ : series.note);
        emit plotted();
        if (is_stale_) replot();
    };
    if (sheet->lines(SheetPart::Rows).size() + (chosen.x ? 0 : history->lines(SheetPart::Changes).size()) <=
        kMostLinesSummedAtOnce)
        show(work());
    else
        summing_.run(work, show);
}

}  // namespace tideline::widgets
