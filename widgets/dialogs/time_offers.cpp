#include "dialogs/time_offers.h"

#include <QBoxLayout>
#include <QToolButton>

#include "dialogs/preview.h"
#include "dialogs/source_form.h"
#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

/// The newest timeline of a log's own dates that another source may name.
QString joinable_timeline(const api::Overview& overview) {
    QString name;
    for (const api::Object& object : overview.objects) {
        const api::Timeline* timeline = find_timeline(overview, object.timeline);
        if (timeline != nullptr && is_dated(*timeline) && !timeline->name.starts_with("source:"))
            name = QString::fromStdString(timeline->name);
    }
    return name;
}

Explanation describe_times(const TimeColumn& column) {
    QStringList body{TimeOffers::tr("%1, from %2 to %3.")
                         .arg(format_row_count(column.rows), format_date_time(column.least),
                              format_date_time(column.greatest))};
    const auto span = [](double milliseconds) {
        return format_duration(static_cast<std::uint64_t>(milliseconds));
    };
    if (column.out_of_order == 0)
        body << TimeOffers::tr("They are in order.");
    else
        body << TimeOffers::tr("Out of order: %1, by up to %2.")
                    .arg(format_row_count(column.out_of_order), span(column.most_behind));
    if (column.usually_behind > 0 && column.usually_behind < column.most_behind / 2)
        body << TimeOffers::tr("99% of all are within %1.").arg(span(column.usually_behind));
    if (column.without_time > 0)
        body << TimeOffers::tr("It is missing from %1, and a watermark or a timeline needs it in every one.")
                    .arg(format_row_count(column.without_time));
    return {Ink::Text, TimeOffers::tr("%1 looks like the time of each event").arg(column.name),
            body.join(' ')};
}

}  // namespace

TimeOffers::TimeOffers(PanelContext& context) : context_(context) {
    auto* row = new QHBoxLayout;
    for (std::size_t i = 0; i < buttons_.size(); ++i) {
        row->addWidget(buttons_.at(i) = make_chip({}));
        connect(buttons_.at(i), &QToolButton::clicked, this,
                [this, i] { emit chosen(FormValues(offers_.at(i).values)); });
    }
    row->addStretch();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 4, 12, 8);
    layout->addWidget(finding_);
    layout->addLayout(row);
    hide();
}

void TimeOffers::follow(const FormValues& values, const std::string& survey) {
    values_ = values;
    if (std::exchange(survey_, survey) != survey) {
        reading_.cancel();
        measuring_.abandon();
        scratch_.reset();
        columns_.reset();
    }
    refresh();
}

/// The preview says why a file cannot be read, so a failure here only means that there is nothing to offer.
void TimeOffers::start() {
    if (survey_.empty() || scratch_ || columns_) return;
    scratch_ = start_scratch_engine(context_.overview());
    reading_.ask(*scratch_, {survey_, std::string("SELECT * FROM ") + kSurveyedSource + " LIMIT 0"},
                 [this](const Answer& shape) {
                     const SurveyPlan plan =
                         plan_survey(kSurveyedSource, kSurveyedOrder, shape.started.columns);
                     if (shape.failure || plan.query.empty()) return finish({});
                     reading_.ask(*scratch_, {plan.query}, [this, plan](const Answer& answer) {
                         if (answer.failure) return finish({});
                         measuring_.run([plan, answer] { return survey_times(plan, answer); },
                                        [this](const std::vector<TimeColumn>& columns) { finish(columns); });
                     });
                 });
}

void TimeOffers::paintEvent(QPaintEvent* /*event*/) {
    paint_wash(*this, Ink::Good);
}

void TimeOffers::finish(std::vector<TimeColumn> columns) {
    scratch_.reset();
    columns_ = std::move(columns);
    refresh();
}

void TimeOffers::refresh() {
    const TimeColumn* column = nullptr;
    if (columns_ && !columns_->empty()) {
        const auto named = std::ranges::find(*columns_, values_["time_column"], &TimeColumn::name);
        column = named == columns_->end() ? &columns_->front() : &*named;
    }
    const QString timeline = columns_ ? joinable_timeline(context_.overview()) : QString();
    setVisible(column != nullptr || !timeline.isEmpty());
    if (column != nullptr)
        finding_->explain(describe_times(*column));
    else if (!timeline.isEmpty())
        finding_->explain(
            {Ink::Text, tr("It has no times of its own"),
             tr("To be joined with what is on the timeline %1, it must be there too.").arg(timeline)});
    else
        finding_->explain({});
    show_offers(offers_for(column != nullptr && column->without_time == 0 ? column : nullptr, timeline));
    emit changed();
}

std::vector<TimeOffers::Offer> TimeOffers::offers_for(const TimeColumn* column,
                                                      const QString& timeline) const {
    std::vector<Offer> offers;
    if (column != nullptr) {
        const QString delay = round_interval(column->most_behind, column->is_integer);
        // A file that is not read to its end at once needs a watermark, to say which times are complete.
        const bool is_gradual =
            !(values_["tail"] + values_["rows_per_second"] + values_["replay_speed"]).isEmpty();
        const QString recent =
            round_interval(std::max((column->greatest - column->least) / 100, 1000.0), column->is_integer);
        offers.push_back(
            {tr("Use as the timeline"),
             tr("Each row is there from its own time, so the time cursor moves through the file's dates."),
             {{"virtual_time", kFromTimeColumn},
              {"time_column", column->name},
              {"recent", recent},
              {"watermark_delay", is_gradual ? delay : QString()},
              {"timeline", timeline.isEmpty() ? values_["name"] : timeline}}});
        offers.push_back({tr("Add a watermark"),
                          tr("With a delay of %1, no row of this file is late.")
                              .arg(column->is_integer ? delay + " ms" : delay),
                          {{"time_column", column->name}, {"watermark_delay", delay}}});
    }
    if (!timeline.isEmpty())
        offers.push_back({tr("Use as reference data on %1").arg(shortened(timeline, 20)),
                          tr("All its rows are there from the start of that timeline."),
                          {{"virtual_time", kFromTheStart},
                           {"time_column", {}},
                           {"watermark_delay", {}},
                           {"timeline", timeline},
                           {"tail", {}},
                           {"rows_per_second", {}},
                           {"replay_speed", {}},
                           {"retention", {}}}});
    return offers;
}

/// An offer that the form already follows is shown as taken.
void TimeOffers::show_offers(std::vector<Offer> offers) {
    offers_ = std::move(offers);
    for (std::size_t i = 0; i < buttons_.size(); ++i) {
        QToolButton& button = *buttons_.at(i);
        button.setVisible(i < offers_.size());
        if (i >= offers_.size()) continue;
        const Offer& offer = offers_[i];
        const bool is_taken = offer.values.contains("virtual_time")
                                  ? offer.values["virtual_time"] == values_["virtual_time"]
                                  : !values_["watermark_delay"].isEmpty();
        button.setText(plain_title(offer.label));
        button.setToolTip(plain_tooltip(offer.tooltip));
        button.setCheckable(true);
        button.setChecked(is_taken);
    }
}

}  // namespace tideline::widgets
