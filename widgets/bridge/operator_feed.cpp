#include "bridge/operator_feed.h"

#include <cmath>

namespace tideline::widgets {
namespace {

constexpr const char* kOperatorsQuery =
    "SELECT id, replica, node, name, operator, input_nodes, input_indexes, sql_in, sql, sql_offset, "
    "sum(rows), "
    "sum(memory_bytes), sum(busy_microseconds), bool_or(busy) FROM tideline.operators "
    "GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 ORDER BY 1, 2";

// clang-format off
enum OperatorColumn : std::uint8_t {
    DataflowId, OnReplica, NodeNumber, DataflowName, Description, InputNodes, InputIndexes, SqlIn, SqlText, SqlOffset,
    RowsOut, Bytes, Microseconds, IsBusy
};
// clang-format on

Operator read_operator(const QStringList& row) {
    Operator read{.description = row[Description],
                  .clause = {row[SqlIn], row[SqlText], row[SqlOffset].toULongLong()},
                  .rows = row[RowsOut].toLongLong(),
                  .microseconds = row[Microseconds].toLongLong(),
                  .cost = {row[Microseconds].toDouble(), row[Bytes].toULongLong()},
                  .is_busy = row[IsBusy] == "t"};
    for (const QString& node : row[InputNodes].split(',', Qt::SkipEmptyParts))
        read.inputs.push_back(node.toInt());
    for (const QString& id : row[InputIndexes].split(',', Qt::SkipEmptyParts))
        read.indexes.push_back(id.toULongLong());
    return read;
}

/// `kept` is the part of the earlier time that still counts.
Dataflows read_dataflows(const Answer& answer, const Dataflows& earlier, double kept) {
    Dataflows dataflows;
    for (const QStringList& row : answer.texts()) {
        const api::Id id = row[DataflowId].toULongLong();
        Dataflow& dataflow =
            dataflows.try_emplace(id, Dataflow{row[DataflowName], row[OnReplica]}).first->second;
        if (row[OnReplica] != dataflow.replica) continue;
        const int node = row[NodeNumber].toInt();
        Operator& read = dataflow.operators[node] = read_operator(row);
        if (const auto old = earlier.find(id); old != earlier.end() && old->second.operators.contains(node)) {
            const Operator& before = old->second.operators.at(node);
            if (before.microseconds <= read.microseconds)
                read.cost.time =
                    before.cost.time * kept + static_cast<double>(read.microseconds - before.microseconds);
        }
        dataflow.cost += read.cost;
    }
    return dataflows;
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
    time += other.time;
    bytes += other.bytes;
    return *this;
}

double Cost::share_of(const Cost& whole, Measure measure) const {
    const auto amount = [measure](const Cost& cost) {
        return measure == Measure::Time ? cost.time : static_cast<double>(cost.bytes);
    };
    return amount(whole) > 0 ? amount(*this) / amount(whole) : 0;
}

OperatorFeed::OperatorFeed(api::Engine& engine) : engine_(engine) {
    pause_.setSingleShot(true);
    connect(&pause_, &QTimer::timeout, this, &OperatorFeed::ask);
    since_asked_.start();
}

void OperatorFeed::set_wanted(const QObject* reader, bool is_wanted) {
    if (!is_wanted) {
        readers_.remove(reader);
    } else if (!readers_.contains(reader)) {
        readers_.insert(reader);
        ask();
    }
}

const Dataflow* OperatorFeed::dataflow_of(const api::Object& object) const {
    // A sink's dataflow is made anew when it reconnects, and so has an id of its own.
    const std::string name = object.schema == "public" ? object.name : object.schema + '.' + object.name;
    const auto found = object.kind == api::ObjectKind::Sink
                           ? std::ranges::find(*latest_, QString::fromStdString(name),
                                               [](const auto& entry) { return entry.second.name; })
                           : latest_->find(object.id);
    return found == latest_->end() ? nullptr : &found->second;
}

void OperatorFeed::ask() {
    constexpr double kHalfLife = 10'000;
    static constexpr qint64 kLeastPause = 500;
    if (readers_.isEmpty() || asking_.busy() || reading_.busy()) return;
    const double kept = std::exp2(-static_cast<double>(since_asked_.restart()) / kHalfLife);
    asking_.ask(engine_, {kOperatorsQuery}, [this, kept](const Answer& answer) {
        reading_.run(
            [answer, kept, earlier = latest_] {
                return std::make_shared<const Dataflows>(read_dataflows(answer, *earlier, kept));
            },
            [this](const std::shared_ptr<const Dataflows>& dataflows) {
                latest_ = dataflows;
                // With thousands of operators, asking would otherwise be much of the engine's work.
                pause_.start(std::chrono::milliseconds(std::max(kLeastPause, 5 * since_asked_.elapsed())));
                emit updated();
            });
    });
}

}  // namespace tideline::widgets
