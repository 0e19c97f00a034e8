#pragma once

#include <QElapsedTimer>
#include <QSet>
#include <QTimer>

#include "bridge/background.h"
#include "bridge/lookup.h"

namespace tideline::widgets {

enum class Measure : std::uint8_t { Time, Memory };

struct Cost {
    Cost& operator+=(const Cost& other);
    /// From 0 to 1.
    double share_of(const Cost& whole, Measure measure) const;

    double time = 0;  ///< In microseconds, of which the older count for less.
    std::uint64_t bytes = 0;
};

/// A piece of a definition.
struct Clause {
    QString object;  ///< The view or check that has it.
    QString text;
    std::size_t offset = 0;

    bool operator==(const Clause&) const = default;
};

/// A row of `tideline.operators`, for all of one replica's workers.
struct Operator {
    QString description;
    std::vector<int> inputs;
    std::vector<api::Id> indexes;
    Clause clause;
    std::int64_t rows = 0;
    std::int64_t microseconds = 0;
    Cost cost;
    bool is_busy = false;
};

struct Dataflow {
    QString name, replica;
    std::map<int, Operator> operators;
    Cost cost;
};

using Dataflows = std::map<api::Id, Dataflow>;

/// The running operators and what they cost. It asks the engine only while somebody wants to know.
class OperatorFeed : public QObject {
    Q_OBJECT

public:
    explicit OperatorFeed(api::Engine& engine);

    void set_wanted(const QObject* reader, bool is_wanted);
    /// Null if no replica runs it, or that is not yet known. Valid until the event loop next runs.
    const Dataflow* dataflow_of(const api::Object& object) const;

signals:
    void updated();

private:
    void ask();

    api::Engine& engine_;
    QSet<const QObject*> readers_;
    std::shared_ptr<const Dataflows> latest_ = std::make_shared<Dataflows>();
    Lookup asking_;
    Background reading_;
    QTimer pause_;
    QElapsedTimer since_asked_;
};

}  // namespace tideline::widgets
