#pragma once

#include <array>
#include <map>

#include "bridge/lookup.h"
#include "time/panel_context.h"

namespace tideline::widgets {

/// The updates that one query had in a span of time.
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

/// Asks the engine what changed in each of some queries at a moment.
class UpdateProbe : public QObject {
    Q_OBJECT

public:
    explicit UpdateProbe(PanelContext& context) : context_(context) {}

    /// They are asked in order, a few at a time. Earlier results are forgotten.
    void start(const std::vector<std::string>& queries, const Moment& moment, const std::string& cluster);
    void clear();

    bool is_complete() const { return questions_.empty() && std::ranges::none_of(lookups_, &Lookup::busy); }
    /// Null until it is known.
    const Updates* updates_of(const std::string& query) const;

signals:
    void progressed();

private:
    void ask_next(Lookup& lookup);

    PanelContext& context_;
    std::string use_cluster_;
    Moment moment_;
    std::deque<std::string> questions_;
    std::array<Lookup, 8> lookups_;
    std::map<std::string, Updates> results_;
};

}  // namespace tideline::widgets
