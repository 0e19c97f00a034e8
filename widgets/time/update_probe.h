#pragma once

#include <array>
#include <map>

#include "bridge/lookup.h"
#include "time/panel_context.h"

namespace tideline::widgets {

/// The updates that one object had in a span of time.
struct Updates {
    struct Sample {
        std::int64_t diff = 0;
        QStringList values;
    };

    bool empty() const { return added == 0 && removed == 0; }
    /// "+3 −1".
    QString tally() const;
    /// A line for each of the first few, and one for how many more there are.
    QString listing(qsizetype most) const;

    std::int64_t added = 0;
    std::int64_t removed = 0;
    std::size_t count = 0;        ///< Of distinct updates.
    std::vector<Sample> samples;  ///< The first of them.
    QString problem;              ///< Why they could not be read.
};

/// Asks the engine what changed in each of some objects at a moment. Plain views are worked out for it.
class UpdateProbe : public QObject {
    Q_OBJECT

public:
    explicit UpdateProbe(PanelContext& context) : context_(context) {}

    /// Leaves out those that have no rows to read. Earlier results are forgotten.
    void start(const std::set<api::Id>& objects, const Moment& moment, const std::string& cluster);
    void clear();

    bool is_complete() const { return results_.size() == asked_; }
    /// Null until it is known.
    const Updates* updates_of(api::Id object) const;

signals:
    void progressed();

private:
    void ask_next(Lookup& lookup);

    PanelContext& context_;
    std::string use_cluster_;
    std::deque<std::pair<api::Id, std::string>> questions_;
    std::size_t asked_ = 0;
    std::array<Lookup, 8> lookups_;
    std::map<api::Id, Updates> results_;
};

}  // namespace tideline::widgets
