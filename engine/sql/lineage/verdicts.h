// Gives each row of the target the first of several labels that it has earned.
#pragma once

#include "sql/lineage/questions.h"
#include "sql/lineage/stops.h"

namespace tideline::sql::lineage {

class Verdicts {
public:
    /// `labels` names the columns that a label has, all of which are text.
    Verdicts(const Question& question, std::vector<std::string> labels)
        : question_(question), labels_(std::move(labels)) {}

    /// Each relation has the target's columns. With no label, its rows are left out, unless they have an
    /// earlier one.
    void add(const std::vector<RelationPtr>& rows, const std::optional<Row>& label);
    /// A clause as two columns of a label: its view's name, and its text.
    Row label_for(const Clause& clause) const;
    /// Those of the rows that have a label, followed by that. They start with the target's columns.
    RelationPtr judge(const RelationPtr& rows) const;

private:
    const Question& question_;
    std::vector<std::string> labels_;
    std::vector<RelationPtr> ranked_;  ///< Each has a rank as its last column.
    std::vector<Row> shown_;           ///< A rank, and then its label.
    Word ranks_ = 0;
};

}  // namespace tideline::sql::lineage
