#include "inspector/explanations.h"

#include <QCoreApplication>

#include "bridge/overview_queries.h"
#include "bridge/sql_text.h"
#include "inspector/event_time_explanations.h"
#include "parts/badge.h"
#include "theme/wording.h"
#include "time/moment.h"

namespace tideline::widgets {
namespace {

using enum api::Cause::Kind;

QString as_sentence(const std::string& clause) {
    QString text = QString::fromStdString(clause);
    // Anything else may start with an object's name, whose case matters.
    for (const char* opening : {"it ", "its ", "a ", "at ", "the ", "could "}) {
        if (text.startsWith(opening)) text[0] = text[0].toUpper();
    }
    return text.isEmpty() || text.endsWith('.') ? text : text + '.';
}

std::optional<Explanation> explain_comments(const api::Comments& comments) {
    if (comments.empty()) return std::nullopt;
    QStringList lines;
    for (const auto& [part, text] : comments)
        lines << QString::fromStdString(part.empty() ? text : std::string(part).append(": ").append(text));
    return Explanation{Ink::Text, comments.size() == 1 ? QObject::tr("Comment") : QObject::tr("Comments"),
                       lines.join('\n')};
}

class Explainer {
    Q_DECLARE_TR_FUNCTIONS(Explainer)

public:
    explicit Explainer(const api::Overview& overview) : overview_(overview) {}

    Explanation cause(const QString& question, const api::Cause& cause) const {
        Explanation explanation{cause.kind == Failed ? Ink::Bad : Ink::Caution, question, sentence(cause)};
        if (cause.is_old)
            explanation.body +=
                ' ' + tr("That is for a definition that has gone. It runs on until those that "
                         "read it have caught up, or are stopped and started again.");
        const QString subject = QString::fromStdString(cause.subject);
        if (!cause.fix.empty())
            explanation.fix = {cause.kind == NoReplica ? tr("Add a replica") : tr("Resume %1").arg(subject),
                               cause.fix};
        return explanation;
    }

    std::optional<Explanation> stall(const api::Object& object) const {
        if (!object.frontiers) return stall_of_inputs(object);
        const api::Frontiers& frontiers = *object.frontiers;
        const QString question = tr("Why is it behind?");
        if (!frontiers.cause) {
            if (frontiers.waiting_on.empty() || !is_lagging(frontiers)) return std::nullopt;
            return Explanation{Ink::Caution, question,
                               tr("It is waiting on %1.").arg(QString::fromStdString(frontiers.waiting_on))};
        }
        const api::Cause::Kind kind = frontiers.cause->kind;
        if ((kind == Busy || kind == Loading) && !is_lagging(frontiers)) return std::nullopt;
        // A log's dates pass by the day, so the briefest work is a long lag there.
        const api::Timeline* timeline = find_timeline(overview_, object.timeline);
        if (kind == Busy && timeline != nullptr && is_dated(*timeline)) return std::nullopt;
        if (kind == NoProgress && frontiers.lag == 0 && frontiers.upper > frontiers.since)
            return std::nullopt;
        return cause(question, *frontiers.cause);
    }

    Explanation wait(const api::Query& query) const {
        const QString question = tr("Why does my query wait?");
        if (query.cause) return cause(question, *query.cause);
        const api::Timeline* timeline = find_timeline(overview_, query.timeline);
        if (timeline == nullptr || !query.time || *query.time < timeline->now)
            return {Ink::Caution, question, tr("Its inputs are complete, and its answer is on the way.")};
        Explanation explanation{Ink::Caution, question,
                                tr("It reads as of %1, which has not come yet.")
                                    .arg(format_time(*query.time, timeline->unix_milliseconds))};
        if (!timeline->follows_clock) return explanation;
        explanation.body +=
            ' ' + tr("That is %1 away.").arg(format_duration(*query.time + 1 - timeline->now));
        if (overview_.clock.frozen) {
            explanation.body += ' ' + tr("The clock is paused.");
            explanation.fix = {tr("Resume the clock"), "ALTER SYSTEM SET clock = 'running'"};
        }
        return explanation;
    }

    /// What is in good order may still say where it stands.
    std::optional<Explanation> status(const api::Object& object) const {
        if (object.status == "in error")
            return Explanation{Ink::Bad, tr("Why is it in error?"),
                               tr("Its query fails for some row, and it will heal when that row goes."),
                               QString::fromStdString(object.error), Fix{tr("Find the rows"), {}, object.id}};
        if (is_in_trouble(object))
            return Explanation{
                Ink::Bad, object.status == "failed" ? tr("Why has it failed?") : tr("Why has it stalled?"),
                as_sentence(object.error)};
        if (object.error.empty()) return std::nullopt;
        return Explanation{Ink::Accent, tr("What does it report?"), as_sentence(object.error)};
    }

    std::optional<Explanation> failure(const api::Object& object) const {
        if (!object.check) return std::nullopt;
        const api::CheckRecord& check = *object.check;
        if (!check.first_failed_at)
            return Explanation{Ink::Good, tr("It holds"),
                               tr("Its query has had no rows at any time so far.")};
        const QString time = format_time(*check.first_failed_at, has_unix_times(overview_, object.timeline));
        return Explanation{
            Ink::Bad,
            check.failures == 1 ? tr("It failed at %1").arg(time)
                                : tr("It has failed %1 times, first at %2").arg(check.failures).arg(time),
            check.status == api::CheckRecord::Status::Failing ? tr("Its query still has rows.") : QString(),
            {},
            Fix{tr("Show the offending rows"), {}, object.id}};
    }

    static std::optional<Explanation> reset(const api::Object& object) {
        if (!object.check || !object.check->first_failed_at) return std::nullopt;
        return Explanation{Ink::Text,
                           tr("Done with it?"),
                           tr("The first failing time stays readable until the check is reset."),
                           {},
                           Fix{tr("Reset"), "ALTER CHECK " + sql_name(object) + " RESET"}};
    }

    Explanation badge(const api::Object& object) const {
        QStringList paths;
        std::set<api::Id> seen;
        trace_volatility(object, {}, seen, paths);
        constexpr qsizetype kMostPaths = 6;
        if (const qsizetype rest = paths.size() - kMostPaths; rest > 0)
            paths = paths.first(kMostPaths) << tr("… and %1 more").arg(rest);
        return {Ink::Text, tr("Why %1?").arg(volatility_name(object.volatility)),
                as_sentence(object.volatility_reason), paths.join('\n')};
    }

    /// An index passes on whatever holds it, so this follows indexes to the holder at the end.
    std::optional<Explanation> holds(const api::Object& object) const {
        if (!object.frontiers || object.frontiers->holds.empty()) return std::nullopt;
        const api::ReadHold* hold = &object.frontiers->holds.front();
        // A reader that has finished holds the last time that there is.
        if (hold->time >= api::kEndOfTime - 1) return std::nullopt;
        Explanation explanation{
            Ink::Text, tr("Why can't it compact past %1?")
                           .arg(format_time(hold->time, has_unix_times(overview_, object.timeline)))};
        const api::Object* holder = object_named(hold->holder);
        QString through;
        for (std::size_t steps = 0; steps < overview_.objects.size() && passes_on_a_hold(holder); ++steps) {
            if (through.isEmpty()) through = tr(", through the index %1").arg(display_name(*holder));
            hold = &holder->frontiers->holds.front();
            holder = object_named(hold->holder);
        }
        explanation.body = tr("It is held there by %1%2.").arg(QString::fromStdString(hold->holder), through);
        if (hold->holder == kCursorHolder) explanation.fix = {tr("Back to live")};
        if (holder == nullptr) return explanation;
        if (const auto behind = stall(*holder)) {
            explanation.body += ' ' + behind->body;
            explanation.fix = behind->fix;
        } else if (holder->kind == api::ObjectKind::Index) {
            explanation.body += ' ' + tr("An index holds its inputs at its own read frontier, so that a new "
                                         "replica can rebuild it.");
        } else {
            explanation.body += ' ' + tr("That hold moves on with each time that it completes.");
        }
        return explanation;
    }

private:
    QString sentence(const api::Cause& cause) const {
        const QString subject = QString::fromStdString(cause.subject);
        const QString detail = QString::fromStdString(cause.detail);
        switch (cause.kind) {
            case NoReplica:
                return tr("Cluster %1 has no replica. With one, it will catch up without losing a change.")
                    .arg(subject);
            case Paused:
                return tr("The source %1 is paused, so its write frontier stands still.").arg(subject);
            case Stalled: return tr("The source %1 has stalled: %2.").arg(subject, detail);
            case Failed: return tr("%1 has failed: %2.").arg(subject, detail);
            case Loading:
                return tr("The source %1 is still reading its initial contents, which arrive all at one "
                          "time%2.")
                    .arg(subject, detail.isEmpty() ? QString() : " (" + detail + ')');
            case NoProgress:
                if (const api::Object* log = find_object(overview_, cause.object);
                    log != nullptr && log->event_time)
                    return tr("The source %1 is complete only as far as its watermark, which is %2.")
                        .arg(subject, format_watermark(*log));
                return tr("The source %1 carries its own times, and has not yet said that any later one is "
                          "complete.")
                    .arg(subject);
            case Busy: break;
        }
        return detail.isEmpty() ? tr("The dataflow of %1 is still working.").arg(subject)
                                : tr("The dataflow of %1 is busy in this operator: %2.").arg(subject, detail);
    }

    /// A plain view is as far behind as what it reads.
    std::optional<Explanation> stall_of_inputs(const api::Object& view) const {
        const std::set<api::Id> inputs = upstream_of(overview_, view.dependencies);
        for (const api::Object& input : overview_.objects) {
            if (!input.frontiers || !inputs.contains(input.id)) continue;
            if (auto behind = stall(input)) return behind;
        }
        return std::nullopt;
    }

    /// One path to each source or table that has the same badge.
    void trace_volatility(const api::Object& object, QStringList path, std::set<api::Id>& seen,
                          QStringList& paths) const {
        if (!seen.insert(object.id).second) return;
        path << display_name(object);
        if (is_root(object)) {
            if (path.size() > 1) paths << path.join(" → ");
            return;
        }
        for (const api::Id id : object.dependencies) {
            const api::Object* input = find_object(overview_, id);
            if (input != nullptr && input->volatility == object.volatility)
                trace_volatility(*input, path, seen, paths);
        }
    }

    const api::Object* object_named(const std::string& name) const {
        return find_displayed(overview_, QString::fromStdString(name));
    }

    static bool passes_on_a_hold(const api::Object* holder) {
        return holder != nullptr && holder->kind == api::ObjectKind::Index && holder->frontiers &&
               !holder->frontiers->holds.empty() &&
               holder->frontiers->holds.front().time <= holder->frontiers->since;
    }

    const api::Overview& overview_;
};

}  // namespace

std::optional<Explanation> explain_stall(const api::Overview& overview, const api::Object& object) {
    return Explainer(overview).stall(object);
}

Explanation explain_wait(const api::Overview& overview, const api::Query& query) {
    return Explainer(overview).wait(query);
}

std::vector<Explanation> explain_declaration(const api::Declaration& declaration) {
    std::vector<Explanation> explanations;
    if (!declaration.error.empty())
        explanations.push_back(
            {Ink::Bad, Explainer::tr("Why has it failed?"), as_sentence(declaration.error)});
    if (const auto comments = explain_comments(declaration.comments)) explanations.push_back(*comments);
    explanations.push_back(
        {Ink::Text, Explainer::tr("Definition"), {}, QString::fromStdString(declaration.definition)});
    return explanations;
}

std::vector<Explanation> explain_object(const api::Overview& overview, const api::Object& object) {
    const Explainer explainer(overview);
    const auto stall = explainer.stall(object);
    // Where its own trouble is the cause, one box says both.
    const bool is_own_cause =
        stall && object.frontiers && object.frontiers->cause &&
        (object.frontiers->cause->kind == NoReplica || object.frontiers->cause->detail == object.error);
    std::vector<Explanation> explanations;
    for (const auto& each :
         {is_own_cause ? std::nullopt : explainer.status(object), stall, explainer.failure(object),
          Explainer::reset(object), explain_open_windows(overview, object),
          explain_late_rows(overview, object), explain_comments(object.comments),
          std::optional(explainer.badge(object)), explainer.holds(object)}) {
        if (each) explanations.push_back(*each);
    }
    return explanations;
}

}  // namespace tideline::widgets
