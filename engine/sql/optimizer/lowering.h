// Turns column ids into positions, fuses filters and projections, and chooses indexes.
#pragma once

#include "sql/optimizer/demand.h"
#include "sql/optimizer/optimizer.h"
#include "sql/optimizer/plan_writer.h"

namespace tideline::sql {

inline const catalog::IndexKey& index_key(const catalog::Object& index) {
    return index.as<catalog::Index>()->key;
}

class Lowering {
public:
    Lowering(RelationPtr root, const Builder& builder, const Environment& environment);
    OptimizedPlan run() &&;

private:
    /// Rows that are yet to be filtered and projected. Putting that off lets a run of such steps become
    /// one Map, and lets a join see that an index could stand in for the whole.
    struct Stream {
        std::variant<plan::NodeId, const catalog::Object*> source;
        // Both are over the source's columns, by position.
        expr::Exprs filters{};
        std::map<ColumnId, expr::ExprPtr> columns{};
        SqlSpanPtr source_span{};  ///< Where an object is named.
    };
    /// One side of a join, while it is being chosen.
    struct Side {
        Stream stream;
        ColumnIds needed{};
        expr::Exprs keys{};
        const catalog::Object* index = nullptr;
    };

    Stream lower(const Relation& relation, const ColumnSet& wanted);
    Stream lower_input(const Relation& relation, std::size_t index, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Get& get, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Constant& constant, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Filter& filter, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Project& project, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::FlatMap& flat_map, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Join& join, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Apply& apply, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Reduce& reduce, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::TopK& top, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Window& window, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Union& concatenation, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Repeat& repeat, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Recursive& recursive, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Working& working, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::Shared& shared, const ColumnSet& wanted);

    /// Lowers an input to a node that has just the columns needed of it, and gives those.
    std::pair<plan::NodeId, ColumnIds> lower_whole(const Relation& relation, std::size_t index,
                                                   const ColumnSet& wanted);
    template <class Op>
    Stream lower_keyed(const Relation& relation, const Op& op, const ColumnIds& defined,
                       const ColumnSet& wanted);
    Stream filtered(Stream stream, const expr::Exprs& conditions);
    /// Whether only a temporal filter can evaluate it.
    bool needs_clock(const expr::Expr& condition) const;

    Stream emit(plan::Node node, const ColumnIds& columns);
    Stream stream_of(plan::NodeId node, const ColumnIds& columns);
    /// Does what was put off. The columns of the result are plain positions.
    Stream settled(const Stream& stream);
    plan::NodeId materialize(const Stream& stream, const ColumnIds& columns);
    /// `outputs` are over the stream's source.
    plan::NodeId materialize(Stream stream, expr::Exprs outputs, const std::vector<std::string>& names);

    // In access_paths.cpp.
    plan::NodeId open(const catalog::Object& object, expr::Exprs& filters, expr::Exprs& outputs);
    std::pair<const catalog::Object*, std::vector<Row>> find_lookup(const catalog::Object& object,
                                                                    const expr::Exprs& filters) const;
    void note_scan(const catalog::Object& object, const expr::Exprs& filters);

    // In time_lowering.cpp.
    Stream lower(const Relation& relation, const rel::Sessions& sessions, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::AsOfJoin& join, const ColumnSet& wanted);
    Stream lower(const Relation& relation, const rel::EmitOnClose& closing, const ColumnSet& wanted);
    Stream filtered_by_time(Stream stream, const expr::Exprs& conditions);
    plan::NodeId scan_watermark(ObjectId relation);

    // In subplan_lowering.cpp.
    Stream lower(const Relation& relation, const rel::Subplan& subplan, const ColumnSet& wanted);
    /// Gives the copy of each node.
    std::vector<plan::NodeId> copy_nodes(const plan::Plan& plan);

    // In join_lowering.cpp.
    std::optional<std::vector<std::size_t>> choose_index(Side& side, bool is_padded) const;
    void name_columns(const Side& side, plan::JoinSide& planned) const;
    plan::JoinSide settle_side(Side& side, std::vector<plan::NodeId>& inputs);

    RelationPtr root_;
    const Builder& builder_;
    const Environment& environment_;
    Demand demand_;
    PlanWriter writer_;
    std::map<const Relation*, Stream> shared_;
    std::map<ColumnId, plan::NodeId> working_tables_;
    std::map<ObjectId, std::vector<KeyProbe>> probes_;
    std::set<ObjectId> scanned_;
};

}  // namespace tideline::sql
