#include "dataflow/dataflow_panel.h"

#include <QLineEdit>
#include <QToolButton>

#include "dataflow/graph_content.h"
#include "parts/card.h"
#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

/// With fewer objects than this, all of them can be taken in at once.
constexpr std::size_t kCrowd = 20;

}  // namespace

DataflowPanel::DataflowPanel(PanelContext& context)
    : context_(context),
      filter_(make_short_line_edit(tr("Find objects"))),
      focus_(make_chip(tr("Focus"))),
      back_(make_chip(tr("← All objects"))),
      probe_(context) {
    QToolButton* fit = make_chip(tr("Fit"));
    focus_->setCheckable(true);
    focus_->setToolTip(tr("Show only the selected object, what it reads and what reads it"));
    tools_ = in_a_row({back_, filter_, focus_, fit});
    caption_->setContentsMargins(14, 0, 14, 0);
    stack_in(this, {view_, caption_}, view_);
    setFocusProxy(view_);

    // A drag of the cursor, or a probe of 200 objects, asks for far more pictures than can be seen.
    refresh_timer_.setSingleShot(true);
    refresh_timer_.setInterval(std::chrono::milliseconds(60));
    const auto refresh_soon = [this] {
        if (isVisible() && !refresh_timer_.isActive()) refresh_timer_.start();
    };
    connect(&refresh_timer_, &QTimer::timeout, this, &DataflowPanel::refresh);
    connect(&context.feed, &OverviewFeed::updated, this, refresh_soon);
    connect(&context.cursor, &TimeCursor::moved, this, refresh_soon);
    connect(&probe_, &UpdateProbe::progressed, this, refresh_soon);
    connect(filter_, &QLineEdit::textChanged, this, &DataflowPanel::refresh);
    connect(focus_, &QToolButton::toggled, this, &DataflowPanel::refresh);
    connect(fit, &QToolButton::clicked, view_, &GraphView::fit);
    connect(back_, &QToolButton::clicked, this, &DataflowPanel::close_operators);
    connect(view_, &GraphView::closed, this, &DataflowPanel::close_operators);
    connect(view_, &GraphView::node_selected, this, [this](api::Id node) {
        if (opened_)
            view_->select(node);
        else
            emit object_selected(node);
    });
    connect(view_, &GraphView::node_opened, this, [this](api::Id node) {
        if (!opened_) open(node);
    });
    connect(view_, &GraphView::edge_chosen, this, [this](const Graph::Edge& edge) {
        const auto& nodes = view_->graph().nodes;
        emit updates_chosen({Ink::Text, nodes[edge.from].title + " → " + nodes[edge.to].title,
                             describe_span(), edge.tooltip});
    });
}

void DataflowPanel::select(api::Id object) {
    selected_ = object;
    if (opened_) return;
    refresh();
    view_->select(object);
}

void DataflowPanel::open(api::Id object) {
    opened_ = object;
    operators_.cancel();
    view_->select(std::nullopt);
    view_->set_graph({});
    view_->fit();
    refresh();
}

void DataflowPanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void DataflowPanel::close_operators() {
    if (!std::exchange(opened_, {})) return;
    operators_.cancel();
    refresh();
    view_->select(selected_);
    view_->fit();
}

void DataflowPanel::refresh() {
    if (!isVisible()) return;
    back_->setVisible(opened_.has_value());
    filter_->setHidden(opened_.has_value());
    focus_->setHidden(opened_.has_value());
    if (opened_)
        show_operators();
    else
        show_objects();
    emit refreshed();
}

void DataflowPanel::show_objects() {
    probe_updates();
    const api::Overview& overview = context_.overview();
    ObjectGraphOptions options{.shown = chosen_objects(), .updates = span_ ? &probe_ : nullptr};
    if (!options.shown && overview.objects.size() > kCrowd && find_object(overview, selected_) != nullptr)
        options.highlighted = lineage_of(overview, *selected_);
    view_->set_graph(object_graph(overview, options));
    if (span_)
        caption_->set_text(describe_span() + (probe_.is_complete() ? "" : ' ' + tr("Reading them…")));
    else
        caption_->set_text(
            tr("Double-click a view for its operators. Step the clock, or move the cursor, to see updates "
               "cross the edges."));
}

void DataflowPanel::show_operators() {
    const api::Object* object = find_object(context_.overview(), opened_);
    if (object == nullptr) return close_operators();
    const api::Object* dataflow = dataflow_of(context_.overview(), *opened_);
    if (dataflow == nullptr) {
        caption_->set_text(display_name(*object));
        return view_->set_graph(
            {.placeholder = tr("This %1 has no operators of its own. An index on it would.")
                                .arg(format_kind(object->kind))});
    }
    caption_->set_text(
        tr("The operators of %1, each with the rows that it has given out, its memory and its busy time.")
            .arg(display_name(*dataflow)));
    if (operators_.busy()) return;
    operators_.ask(context_.engine, {operator_query(*dataflow)}, [this](const Answer& answer) {
        view_->set_graph(answer.failure
                             ? Graph{.placeholder = QString::fromStdString(answer.failure->message)}
                             : operator_graph(context_.overview(), answer.texts()));
        emit refreshed();
    });
}

/// Those that match the filter, or else the one in focus, each with its lineage.
std::optional<std::set<api::Id>> DataflowPanel::chosen_objects() const {
    const api::Overview& overview = context_.overview();
    const QString filter = filter_->text().trimmed();
    if (filter.isEmpty()) {
        const bool has_focus = focus_->isChecked() && find_object(overview, selected_) != nullptr;
        return has_focus ? std::optional(lineage_of(overview, *selected_)) : std::nullopt;
    }
    std::set<api::Id> chosen;
    for (const api::Object& object : overview.objects) {
        if (display_name(object).contains(filter, Qt::CaseInsensitive))
            chosen.merge(lineage_of(overview, object.id));
    }
    return chosen;
}

std::optional<DataflowPanel::Span> DataflowPanel::wanted_span() const {
    const api::Object* selected = find_object(context_.overview(), selected_);
    if (const auto past = context_.cursor.timelines_in_the_past(); !past.empty()) {
        const std::string& timeline = selected != nullptr && context_.cursor.moment(selected->timeline)
                                          ? selected->timeline
                                          : past.front();
        return Span{timeline, *context_.cursor.moment(timeline)};
    }
    const auto& step = context_.overview().clock.last_step;
    if (!step || step->first == step->second) return std::nullopt;
    return Span{"system", {step->second, step->first}, true};
}

void DataflowPanel::probe_updates() {
    if (const auto wanted = wanted_span(); std::exchange(span_, wanted) == wanted) return;
    if (!span_) return probe_.clear();
    std::set<api::Id> read;
    for (const api::Object& object : context_.overview().objects) {
        const bool is_moved = object.timeline == span_->timeline ||
                              (span_->is_step && follows_clock(context_.overview(), object.timeline));
        if (is_moved && object.timeline != "introspection")
            read.insert(object.dependencies.begin(), object.dependencies.end());
    }
    probe_.start(read, span_->moment, "main");
}

QString DataflowPanel::describe_span() const {
    if (!span_) return {};
    const bool clock = has_unix_times(context_.overview(), span_->timeline);
    const QString end = format_time(span_->moment.time, clock);
    if (span_->is_step) return tr("The updates of the step to %1.").arg(end);
    if (!span_->moment.from) return tr("The updates at %1.").arg(end);
    return tr("The updates after %1, through %2.").arg(format_time(*span_->moment.from, clock), end);
}

}  // namespace tideline::widgets
