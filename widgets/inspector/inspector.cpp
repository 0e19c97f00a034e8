#include "inspector/inspector.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QToolButton>

#include "inspector/explanations.h"
#include "parts/card.h"
#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {

Inspector::Inspector(PanelContext& context)
    : context_(context),
      close_(make_chip(tr("Close"))),
      findings_(new QVBoxLayout),
      explanations_(new QVBoxLayout) {
    setAccessibleName(tr("Inspector"));
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    for (FactList* list : {facts_, columns_}) list->setFont(ui_font(13));
    columns_title_->setContentsMargins(0, 4, 0, 0);

    auto* body = new QWidget;
    auto* layout = new QVBoxLayout(body);
    layout->setContentsMargins(14, 8, 14, 4);
    layout->setSpacing(5);
    layout->addWidget(wait_);
    layout->addWidget(hint_);
    findings_->addWidget(facts_);
    findings_->addLayout(explanations_);
    layout->addLayout(findings_);
    layout->addWidget(columns_title_);
    layout->addWidget(columns_);
    layout->addStretch();
    scroller_->setWidgetResizable(true);
    scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller_->setWidget(body);
    body->setBackgroundRole(QPalette::Base);
    stack_in(this, {make_heading(title_, in_a_row({badge_, close_})), scroller_});

    connect(close_, &QToolButton::clicked, this, [this] { show_inquiry(nullptr); });
    connect(&context.feed, &OverviewFeed::updated, this, &Inspector::refresh);
    refresh();
}

void Inspector::select(api::Id object) {
    if (std::exchange(selected_, object) != object || inquiry_) show_inquiry(nullptr);
}

void Inspector::show_inquiry(std::unique_ptr<Inquiry> inquiry) {
    inquiry_ = std::move(inquiry);
    if (inquiry_) connect(inquiry_.get(), &Inquiry::changed, this, &Inspector::refresh);
    scroller_->verticalScrollBar()->setValue(0);
    refresh();
}

void Inspector::set_waiting_session(api::Id session) {
    if (std::exchange(waiting_session_, session) == session) return;
    if (session != 0) scroller_->verticalScrollBar()->setValue(0);
    refresh();
}

Callout* Inspector::make_callout() const {
    auto* callout = new Callout;
    connect(callout, &Callout::fix_chosen, this, &Inspector::fix_chosen);
    return callout;
}

void Inspector::refresh() {
    const api::Overview& overview = context_.overview();
    const auto waiting = std::ranges::find_if(overview.queries, [this](const api::Query& query) {
        return query.running && waiting_session_ != 0 && query.session == waiting_session_;
    });
    if (waiting != overview.queries.end()) wait_->explain(explain_wait(overview, *waiting));
    wait_->setVisible(waiting != overview.queries.end());

    const api::Object* object = inquiry_ ? nullptr : find_object(overview, selected_);
    const api::Declaration* declared = inquiry_ ? nullptr : find_declaration(overview, selected_);
    FactList::Facts facts;
    FactList::Facts columns;
    if (object != nullptr) {
        title_->setText(display_name(*object));
        facts = facts_of(*object);
        show_explanations(explain_object(overview, *object));
        for (const auto& [name, type] : object->columns)
            columns.emplace_back(QString::fromStdString(name), QString::fromStdString(type));
    } else if (declared != nullptr) {
        title_->setText(declared_name(*declared));
        facts = {{tr("Kind"), QString::fromStdString(declared->kind)}};
        show_explanations(explain_declaration(*declared));
    } else {
        title_->setText(inquiry_ ? inquiry_->title() : tr("Inspector"));
        show_explanations(inquiry_ ? inquiry_->findings() : std::vector<Explanation>());
    }
    hint_->setVisible(facts.empty() && !inquiry_);
    close_->setVisible(inquiry_ != nullptr);
    badge_->set_volatility(object != nullptr ? std::optional(object->volatility) : std::nullopt);
    facts_->setVisible(!facts.empty());
    facts_->set_facts(std::move(facts));
    columns_title_->setVisible(!columns.empty());
    columns_->set_facts(std::move(columns));
    emit refreshed();
}

/// The boxes are reused, so that a button is not replaced under the pointer.
void Inspector::show_explanations(const std::vector<Explanation>& explanations) {
    // Trouble comes before the facts, where a short panel shows it without scrolling.
    const bool has_trouble = !explanations.empty() && explanations.front().ink == Ink::Bad;
    findings_->setDirection(has_trouble ? QBoxLayout::BottomToTop : QBoxLayout::TopToBottom);
    while (explanations_->count() < std::ssize(explanations)) explanations_->addWidget(make_callout());
    for (int i = 0; i < explanations_->count(); ++i) {
        auto* callout = qobject_cast<Callout*>(explanations_->itemAt(i)->widget());
        if (i < std::ssize(explanations)) callout->explain(explanations[i]);
        callout->setVisible(i < std::ssize(explanations));
    }
}

FactList::Facts Inspector::facts_of(const api::Object& object) const {
    QString kind = format_kind(object.kind);
    if (!object.status.empty()) kind += ", " + QString::fromStdString(object.status);
    if (!object.cluster.empty()) kind += tr(" on %1").arg(QString::fromStdString(object.cluster));
    FactList::Facts facts{{tr("Kind"), kind}};
    if (const api::Object* parent = find_object(context_.overview(), object.partition_of))
        facts.emplace_back(tr("Partition of"), display_name(*parent));
    if (const auto& events = object.event_time) {
        facts.emplace_back(events->is_timeline ? tr("Timestamp by") : tr("Event time"),
                           QString::fromStdString(events->column));
        if (events->late != 0) {
            facts.emplace_back(tr("Watermark"), format_watermark(object));
            facts.emplace_back(tr("Late rows"), format_count(static_cast<std::int64_t>(events->late_rows)));
        }
        if (!events->held_by.empty())
            facts.emplace_back(tr("Held back by"), QString::fromStdString(events->held_by));
        if (events->retention > 0)
            facts.emplace_back(tr("Rows are kept for"), format_duration(events->retention));
    }
    facts.emplace_back(tr("Timeline"),
                       object.timeline.empty() ? tr("none") : QString::fromStdString(object.timeline));
    if (object.frontiers) {
        const bool clock = has_unix_times(context_.overview(), object.timeline);
        facts.emplace_back(tr("Read frontier"), format_time(object.frontiers->since, clock));
        facts.emplace_back(tr("Write frontier"), format_time(object.frontiers->upper, clock));
    }
    return facts;
}

}  // namespace tideline::widgets
