#include "results/result_words.h"

#include <QCoreApplication>

#include "theme/state_look.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

class ResultWording {
    Q_DECLARE_TR_FUNCTIONS(ResultWording)

public:
    ResultWording(const ResultSource& source, const Statement& statement, SheetPart part, bool is_stalled,
                  bool on_dates)
        : source_(source),
          sheet_(*source.sheet()),
          statement_(statement),
          part_(part),
          clock_(source.result().unix_milliseconds),
          is_stalled_(is_stalled),
          on_dates_(on_dates) {}

    std::pair<QString, Ink> state() const {
        using enum Statement::State;
        if (source_.past_failure()) return {tr("✗ Unreadable"), Ink::Bad};
        if (source_.moment() && sheet_.is_loaded()) return {tr("◀ Past"), Ink::Accent};
        if (source_.is_paused()) return {tr("‖ Paused"), Ink::Caution};
        if (is_stalled_ && !source_.moment()) return {tr("▲ Stalled"), Ink::Caution};
        const auto state = is_loading() ? Running : statement_.state();
        QString word = tr("Loading");
        if (state == Live) word = tr("Live");
        if (state == Done) word = source_.result().subscription ? tr("Ended") : tr("Done");
        if (state == Stopped) word = tr("Stopped");
        if (state == Failed) word = tr("Failed");
        return {state_look(state).symbol + ' ' + word, state_look(state).ink};
    }

    QString time() const {
        const auto time = source_.as_of();
        return time ? tr("as of %1").arg(format_time(*time, clock_)) : QString();
    }

    QString summary() const {
        if (!sheet_.is_loaded()) return {};
        QStringList parts{part_ == SheetPart::Rows ? row_count() : change_count()};
        if (part_ == SheetPart::Changes && sheet_.dropped_changes() > 0)
            parts << tr("%1 older dropped").arg(format_count(sheet_.dropped_changes()));
        parts << latest_news();
        if (source_.is_arranging()) parts << tr("arranging…");
        parts.removeAll(QString());
        return parts.join(" · ");
    }

    QString emptiness() const {
        if (source_.past_failure()) return {};
        if (is_loading())
            return source_.moment() ? tr("Waiting for the rows of that time…")
                                    : tr("Waiting for the first rows…");
        if (!sheet_.is_loaded()) return {};
        if (sheet_.unfiltered(part_).size() > 0) return tr("Nothing matches the filter.");
        if (part_ == SheetPart::Changes)
            return source_.moment() ? tr("Nothing changed then.") : tr("No changes yet.");
        if (source_.moment()) return tr("No rows at that time.");
        if (on_dates_ && statement_.state() == Statement::State::Done && sheet_.last_change())
            return tr(
                "No rows are left after the end of the log.\nDrag along its lane to see them at any date.");
        return statement_.finished() ? tr("No rows")
                                     : tr("No rows at this time. Any that come will appear here.");
    }

private:
    bool is_loading() const {
        return !sheet_.is_loaded() && (source_.moment() || source_.behind() || !statement_.finished());
    }

    QString of_all(std::int64_t shown, const QString& all) const {
        return sheet_.arrangement().filter.isEmpty() ? all : tr("%1 of %2").arg(format_count(shown), all);
    }

    QString row_count() const {
        const QString count =
            of_all(sheet_.lines(part_).copies(), format_row_count(sheet_.unfiltered(part_).copies()));
        return source_.result().snapshot || source_.moment() ? count
                                                             : tr("%1 net, with no snapshot").arg(count);
    }

    QString change_count() const {
        const auto all = static_cast<std::int64_t>(sheet_.unfiltered(part_).size());
        return of_all(static_cast<std::int64_t>(sheet_.lines(part_).size()),
                      all == 1 ? tr("1 change") : tr("%1 changes").arg(format_count(all)));
    }

    QString latest_news() const {
        const auto& moment = source_.moment();
        if (!source_.result().subscription)
            return moment ? QString() : format_duration(statement_.duration().count());
        if (!moment) {
            const auto& last = sheet_.last_change();
            return last ? tr("%1 at %2")
                              .arg(format_tally(last->added, last->removed), format_time(last->time, clock_))
                        : "";
        }
        const Tally& net = sheet_.net_change();
        const QString tally = format_tally(net.added, net.removed);
        if (moment->from) return tr("%1 net since %2").arg(tally, format_time(*moment->from, clock_));
        if (net.time == moment->time) return {};  // The time before it could not be read.
        return sheet_.last_change() ? tr("%1 at this time").arg(tally) : tr("no change at this time");
    }

    const ResultSource& source_;
    const Sheet& sheet_;
    const Statement& statement_;
    SheetPart part_;
    bool clock_, is_stalled_, on_dates_;
};

}  // namespace

ResultWords describe_result(const ResultSource& source, const Statement& statement, SheetPart part,
                            bool is_stalled, bool on_dates) {
    const ResultWording wording(source, statement, part, is_stalled, on_dates);
    auto [state, ink] = wording.state();
    return {std::move(state), ink, wording.time(), wording.summary(), wording.emptiness()};
}

}  // namespace tideline::widgets
