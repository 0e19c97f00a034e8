#include "time/update_probe.h"

#include "bridge/sql_text.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr std::size_t kMostSamples = 20;

Updates summarize(const Answer& answer) {
    if (answer.failure) return {.problem = QString::fromStdString(answer.failure->message)};
    Updates updates;
    for (const api::Changes& changes : answer.changes) {
        const std::size_t first = updates.samples.size();
        for (const api::RowsPtr& rows : changes.rows) {
            for (std::size_t row = 0; row < rows->size(); ++row) {
                const std::int64_t diff = rows->diff(row);
                (diff > 0 ? updates.added : updates.removed) += std::abs(diff);
                if (++updates.count > kMostSamples) continue;
                updates.samples.push_back({diff, brief_values(*rows, row, answer.started.columns.size())});
            }
        }
        // So that a row's old and new forms stand together.
        std::sort(updates.samples.begin() + static_cast<std::ptrdiff_t>(first), updates.samples.end(),
                  [](const Updates::Sample& a, const Updates::Sample& b) {
                      return std::pair(a.values.value(0), a.diff) < std::pair(b.values.value(0), b.diff);
                  });
    }
    return updates;
}

}  // namespace

QString Updates::tally() const {
    return format_tally(added, removed);
}

QString Updates::listing(qsizetype most) const {
    QStringList lines;
    for (const Sample& sample : samples) {
        if (lines.size() == most) break;
        lines << (format_diff(sample.diff) + ' ' + sample.values.join(", ")).simplified();
    }
    if (const auto rest = static_cast<std::int64_t>(count) - lines.size(); rest > 0)
        lines << UpdateProbe::tr("… and %1 more").arg(format_count(rest));
    return lines.join('\n');
}

void UpdateProbe::start(const std::vector<std::string>& queries, const Moment& moment,
                        const std::string& cluster) {
    clear();
    use_cluster_ = use_working_cluster(context_.overview(), cluster);
    moment_ = moment;
    questions_.assign(queries.begin(), queries.end());
    for (Lookup& lookup : lookups_) ask_next(lookup);
}

void UpdateProbe::clear() {
    for (Lookup& lookup : lookups_) lookup.cancel();
    questions_.clear();
    results_.clear();
}

const Updates* UpdateProbe::updates_of(const std::string& query) const {
    const auto found = results_.find(query);
    return found == results_.end() ? nullptr : &found->second;
}

void UpdateProbe::ask_next(Lookup& lookup) {
    if (questions_.empty()) return;
    const std::string question =
        subscribe_between(questions_.front(), moment_.baseline(), moment_.time, false);
    lookup.ask(context_.engine, {use_cluster_, question},
               [this, &lookup, query = questions_.front()](const Answer& answer) {
                   results_[query] = summarize(answer);
                   ask_next(lookup);
                   emit progressed();
               });
    questions_.pop_front();
}

}  // namespace tideline::widgets
