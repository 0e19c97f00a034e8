#include "events/event_time_panel.h"

#include <QMenu>
#include <QToolButton>

#include "bridge/event_times.h"
#include "parts/card.h"
#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr std::chrono::seconds kFeedRetryInterval{2};

bool has_windows_over(const api::Object& view, api::Id relation) {
    return view.windows && std::ranges::count(view.windows->inputs, relation) > 0;
}

}  // namespace

EventTimePanel::EventTimePanel(PanelContext& context)
    : context_(context),
      subject_(make_menu_chip(tr("What to plot"), [this](QMenu& menu) { fill_menu(menu); })),
      why_(make_chip(tr("Why has this window not closed?"))),
      tools_(in_a_row({why_, subject_})) {
    stack_in(this, {plot_});
    setFocusProxy(plot_);
    why_->setToolTip(tr("Ask about the next window to close"));
    connect(why_, &QToolButton::clicked, this, &EventTimePanel::question_window);
    connect(&context.feed, &OverviewFeed::updated, this, &EventTimePanel::refresh);
    connect(&context.cursor, &TimeCursor::moved, this, &EventTimePanel::request_scene);
    connect(plot_, &EventPlot::resized, this, &EventTimePanel::request_scene);
    connect(plot_, &EventPlot::resized, this, &EventTimePanel::outdated);
    connect(plot_, &EventPlot::zoomed, this, &EventTimePanel::outdated);
    connect(plot_, &EventPlot::time_chosen, this,
            [this](api::Time time) { context_.cursor.move_to(timeline_, time); });
    connect(plot_, &EventPlot::live_chosen, this, [this] { context_.cursor.release(timeline_); });
    connect(plot_, &EventPlot::zoomed, this, [this](double factor) {
        if (!feed_) return;
        request_.zoom = std::clamp(request_.zoom * factor, 1.0 / 64, 4096.0);
        request_.held.reset();
        feed_->request(request_);
    });
}

void EventTimePanel::select(api::Id object) {
    selected_ = object;
    refresh();
}

void EventTimePanel::prepare(api::Time time, std::function<void()> ready) {
    paced_time_ = time;
    ready_ = std::move(ready);
    feed_ && !retry_ ? request_scene() : end_preparing();
}

void EventTimePanel::show_prepared() {
    if (prepared_) plot_->show_scene(*std::exchange(prepared_, {}), emptiness_);
}

void EventTimePanel::take_scene(const EventScene& scene) {
    if (retry_) return;
    if (!paced_time_) {
        plot_->show_scene(scene, emptiness_);
        emit plotted();
    } else if (ready_ && scene.cursor == paced_time_) {
        prepared_ = scene;
        prepared_->marks_cursor = context_.cursor.moment(timeline_).has_value();
        end_preparing();
    }
}

void EventTimePanel::end_preparing() {
    if (ready_) std::exchange(ready_, {})();
}

void EventTimePanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void EventTimePanel::hideEvent(QHideEvent* /*event*/) {
    feed_.reset();
    choice_.reset();
    end_preparing();
}

/// The relation nearest to the selected object, or else the one already shown, or else any. Its windows are
/// those of the view nearest to the selected object, or else the newest.
EventTimePanel::Choice EventTimePanel::choose() const {
    const api::Overview& overview = context_.overview();
    const std::set<api::Id> read = upstream_of(overview, {selected_});
    const auto best = [&](const auto& qualifies, api::Id shown) {
        const api::Object* chosen = nullptr;
        int highest = 0;
        for (const api::Object& object : overview.objects) {
            const int rank = 1 + int{object.id == shown} + 2 * int{read.contains(object.id)} +
                             2 * int{object.id == selected_};
            if (!qualifies(object) || rank < highest) continue;
            highest = rank;
            chosen = &object;
        }
        return chosen;
    };
    const Choice shown = choice_.value_or(Choice());
    const api::Object* relation =
        best([](const api::Object& each) { return each.event_time.has_value(); }, shown.relation);
    if (relation == nullptr) return {};
    const api::Object* view =
        best([&](const api::Object& each) { return has_windows_over(each, relation->id); }, 0);
    return {relation->id, view != nullptr ? view->id : 0, is_in_trouble(*relation)};
}

void EventTimePanel::refresh() {
    if (!isVisible()) return;
    const Choice choice = choose();
    if (std::exchange(choice_, choice) != choice)
        start_feed(false);
    else if (retry_ && retry_->hasExpired())
        start_feed(true);
}

void EventTimePanel::start_feed(bool is_retry) {
    retry_.reset();
    feed_.reset();
    emit outdated();
    const api::Object* relation = find_object(context_.overview(), choice_->relation);
    const api::Object* view = find_object(context_.overview(), choice_->view);
    subject_->setVisible(relation != nullptr);
    why_->setVisible(view != nullptr);
    const api::Timeline* timeline =
        relation != nullptr ? find_timeline(context_.overview(), relation->timeline) : nullptr;
    if (timeline == nullptr) {
        plot_->show_scene({}, tr("Give a table or a source a WATERMARK, and its rows are plotted here:\n"
                                 "when each happened, against when it arrived."));
        emit plotted();
        return;
    }

    const api::EventTime& terms = *relation->event_time;
    timeline_ = timeline->name;
    set_chip_choice(*subject_, display_name(*relation));
    plot_->set_subject({*timeline, QString::fromStdString(terms.column),
                        is_integer_type(column_type(*relation, terms.column)),
                        view != nullptr ? display_name(*view) : QString()});
    if (!is_retry) plot_->show_scene({}, tr("Reading %1…").arg(display_name(*relation)));
    request_ = {.is_timeline = terms.is_timeline,
                .emits_on_close = view != nullptr && view->windows->emits_on_close,
                .counts_windows = view != nullptr && view->windows->size > 0 && terms.retention == 0};
    feed_ = std::make_unique<ArrivalFeed>(context_, *relation, view);
    emptiness_ = tr("No rows have come to %1 yet.").arg(display_name(*relation));
    connect(feed_.get(), &ArrivalFeed::composed, this, &EventTimePanel::take_scene);
    connect(feed_.get(), &ArrivalFeed::failed, this, [this, is_retry](const QString& message) {
        // Compaction may have passed the time that the overview gave, so the first failure is not reported.
        retry_.emplace(is_retry ? kFeedRetryInterval : std::chrono::seconds(0));
        end_preparing();
        if (!is_retry) return;
        plot_->show_scene({}, tr("It cannot be plotted: %1").arg(message));
        emit plotted();
    });
    request_scene();
}

/// The span stands still under a cursor, so that a drag does not chase the stream.
void EventTimePanel::request_scene() {
    if (!feed_) return;
    const auto moment = context_.cursor.moment(timeline_);
    request_.size = plot_->frame_size();
    request_.cursor = moment && !paced_time_ ? std::optional(moment->time) : paced_time_;
    request_.awaits_cursor = paced_time_.has_value();
    request_.held = plot_->scene().empty() || !moment ? std::nullopt : std::optional(plot_->scene().span);
    feed_->request(request_);
}

void EventTimePanel::fill_menu(QMenu& menu) {
    const Choice shown = choice_.value_or(Choice());
    for (const api::Object& object : context_.overview().objects) {
        if (!object.event_time && !has_windows_over(object, shown.relation)) continue;
        add_choice(menu,
                   object.event_time ? display_name(object) : tr("Windows of %1").arg(display_name(object)),
                   object.id == shown.relation || object.id == shown.view,
                   [this, id = object.id] { emit object_selected(id); });
    }
}

/// The engine's explanation is of the present, so an open window of the past is not named.
void EventTimePanel::question_window() {
    if (!choice_ || find_object(context_.overview(), choice_->view) == nullptr) return;
    const EventScene& scene = plot_->scene();
    const auto open =
        std::ranges::find_if(scene.bands, [](const EventScene::Band& band) { return !band.closed_at; });
    const bool is_known = open != scene.bands.end() && open->windows == 1 && !scene.cursor;
    emit window_questioned(choice_->view, is_known ? std::optional(open->end) : std::nullopt);
}

}  // namespace tideline::widgets
