// A dataflow as it is shown: its operators, without those that only rearrange columns or pass rows between
// workers, and with the indexes that it reads and the object that it makes.
#pragma once

#include "bridge/operator_feed.h"

namespace tideline::widgets {

struct Stage {
    bool is_join() const { return title.endsWith("join", Qt::CaseInsensitive); }

    QString title, detail;
    QString description;  ///< As EXPLAIN has it. Empty unless it is an operator.
    Clause clause;
    std::vector<std::size_t> inputs;
    QStringList sides;     ///< Of a join, what its left and right rows are of.
    api::Id relation = 0;  ///< The one whose rows it gives as they are, if there is one.
    std::int64_t rows = 0;
    std::int64_t microseconds = 0;
    Cost cost;  ///< With that of the operators that are left out before it.
    bool is_busy = false;

    // Queries. Each is empty where the stage has no such rows, or they cannot be read.
    std::string output, state;
    std::vector<std::string> dropped;  ///< For each side.
};

struct Stages {
    QString name;
    std::string timeline, cluster;
    std::vector<Stage> list;  ///< Each comes after its inputs.
    Cost cost;
};

/// The object that does another's work: itself, or for a plain view, an index on it.
const api::Object* worker_for(const api::Overview& overview, api::Id object);
Stages stages_of(const api::Overview& overview, const api::Object& object, const Dataflow& dataflow);

}  // namespace tideline::widgets
