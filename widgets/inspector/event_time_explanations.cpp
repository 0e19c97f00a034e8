#include "inspector/event_time_explanations.h"

#include <QCoreApplication>

#include <cmath>

#include "bridge/event_times.h"
#include "bridge/sql_text.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

class WindowExplainer {
    Q_DECLARE_TR_FUNCTIONS(WindowExplainer)

public:
    WindowExplainer(const api::Overview& overview, const api::Object& view)
        : overview_(overview), view_(view) {
        for (const api::Id id : view.windows->inputs) {
            const api::Object* input = find_object(overview, id);
            if (input != nullptr && input->event_time) inputs_.push_back(input);
        }
        std::ranges::stable_sort(inputs_, {}, watermark_of);
    }

    bool is_waiting() const { return !inputs_.empty() && !inputs_.front()->event_time->has_ended; }

    Explanation explain(std::optional<double> end) const {
        const QString question = tr("Why has this window not closed?");
        if (inputs_.empty())
            return {Ink::Accent, question,
                    tr("Its time column has no watermark, so nothing says that a window is complete, and its "
                       "rows may always change. Declare WATERMARK FOR on the table or source.")};
        const api::Object& slowest = *inputs_.front();
        const QString name = display_name(slowest);
        if (!is_waiting())
            return {Ink::Good, tr("Every window has closed"),
                    tr("%1 has ended, so its watermark is infinite.").arg(name)};
        const double watermark = watermark_of(&slowest);
        const QString when = format_event_time(
            end.value_or(0), is_integer_type(column_type(slowest, slowest.event_time->column)));
        if (end && *end <= watermark)
            return {Ink::Good, tr("This window has closed"),
                    tr("It ends at %1, and the watermark of %2 has reached %3.")
                        .arg(when, name, format_watermark(slowest))};

        QStringList body{end ? tr("It closes when the watermark reaches its end, %1.").arg(when)
                             : tr("A window closes when the watermark reaches its end.")};
        if (std::isinf(watermark))
            body << tr("%1 has no watermark yet.").arg(name);
        else if (end && std::isfinite(*end))
            body << tr("The watermark of %1 is %2, which is %3 short.")
                        .arg(name, format_watermark(slowest),
                             format_duration(static_cast<std::uint64_t>(*end - watermark)));
        else
            body << tr("The watermark of %1 is %2.").arg(name, format_watermark(slowest));
        if (inputs_.size() > 1)
            body << tr("That is the least of those that %1 waits for.").arg(display_name(view_));
        Explanation explanation{Ink::Accent, question, body.join(' '), clauses()};
        add_holder(slowest, explanation);
        return explanation;
    }

private:
    static double watermark_of(const api::Object* relation) {
        return parse_event_time(QString::fromStdString(relation->event_time->watermark)).value_or(-HUGE_VAL);
    }

    /// A line for each input: how its watermark is declared, or with several, where each stands.
    QString clauses() const {
        if (inputs_.size() == 1) return QString::fromStdString(inputs_.front()->event_time->clause);
        QStringList lines;
        for (const api::Object* input : inputs_)
            lines << display_name(*input) + ": " + format_watermark(*input);
        return lines.join('\n');
    }

    void add_holder(const api::Object& relation, Explanation& explanation) const {
        const api::Object* owner = find_object(overview_, relation.owner);
        const api::Object& source = owner != nullptr ? *owner : relation;
        const QString name = display_name(source);
        QString holder = tr("It moves only when a later event comes.");
        if (source.status == "paused") {
            holder = tr("The source %1 is paused.").arg(name);
            explanation.fix = {tr("Resume %1").arg(name), "ALTER SOURCE " + sql_name(source) + " RESUME"};
        } else if (is_halted(source)) {
            holder = tr("The source %1 is not reading: %2.").arg(name, QString::fromStdString(source.error));
        } else if (const std::string& partition = relation.event_time->held_by; !partition.empty()) {
            holder = tr("It is held back by %1, which is furthest behind. With idle_timeout, the source "
                        "leaves out one that is quiet.")
                         .arg(QString::fromStdString(partition));
        }
        if (is_halted(source)) explanation.ink = Ink::Caution;
        explanation.body += ' ' + holder;
    }

    const api::Overview& overview_;
    const api::Object& view_;
    std::vector<const api::Object*> inputs_;  ///< The one with the least watermark comes first.
};

}  // namespace

Explanation explain_window(const api::Overview& overview, const api::Object& view,
                           std::optional<double> end) {
    return WindowExplainer(overview, view).explain(end);
}

std::optional<Explanation> explain_open_windows(const api::Overview& overview, const api::Object& view) {
    if (!view.windows) return std::nullopt;
    const WindowExplainer explainer(overview, view);
    return explainer.is_waiting() ? std::optional(explainer.explain({})) : std::nullopt;
}

std::optional<Explanation> explain_late_rows(const api::Overview& overview, const api::Object& relation) {
    if (!relation.event_time || relation.event_time->late_rows == 0) return std::nullopt;
    const api::Object* late = find_object(overview, relation.event_time->late);
    if (late == nullptr) return std::nullopt;
    return Explanation{
        Ink::Caution, WindowInquiry::tr("Why are rows late?"),
        WindowInquiry::tr("Their times were behind the watermark when they came, so they went to %1.")
            .arg(display_name(*late)),
        QString::fromStdString(relation.event_time->clause),
        Fix{WindowInquiry::tr("Show them"), "SUBSCRIBE " + sql_name(*late)}};
}

WindowInquiry::WindowInquiry(PanelContext& context, api::Id view, std::optional<double> end)
    : Inquiry(tr("Closing a window")) {
    const auto answer = [this, &context, view, end] {
        const api::Object* object = find_object(context.overview(), view);
        if (object == nullptr || !object->windows)
            return report({{Ink::Text, tr("The view has been dropped or replaced")}}, true);
        std::vector findings{explain_window(context.overview(), *object, end)};
        if (context.cursor.moment(object->timeline))
            findings.push_back({Ink::Text,
                                {},
                                tr("That is so now, and not at the time cursor."),
                                {},
                                Fix{tr("Back to live")}});
        report(std::move(findings), true);
    };
    connect(&context.feed, &OverviewFeed::updated, this, answer);
    answer();
}

}  // namespace tideline::widgets
