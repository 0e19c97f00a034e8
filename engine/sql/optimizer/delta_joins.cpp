// The change in a join of several inputs is a sum, over each input, of its change joined with the others:
// those before it as they now are, and those after it as they were. If every such path can go from index to
// index, the join needs no state.

#include "sql/optimizer/lowering.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;

/// There is a path for each input, and each has a step for every other.
constexpr std::size_t kMostDeltaInputs = 8;

bool can_go_anywhere(const ExprPtr& condition) {
    return is_movable(condition) && !expr::reads_now(*condition);
}

class DeltaJoin {
public:
    DeltaJoin(const Builder& builder, const Environment& environment)
        : builder_(builder), environment_(environment) {}

    /// Null if some path lacks an index.
    RelationPtr plan(const RelationPtr& root) && {
        if (!gather(root) || inputs_.size() < 3 || inputs_.size() > kMostDeltaInputs) return nullptr;
        // Only the last path gives rows at the first time, and it does best to start from the most.
        std::ranges::stable_sort(inputs_, {}, &Input::size);
        std::vector<RelationPtr> paths;
        for (std::size_t start = 0; start < inputs_.size(); ++start) {
            const RelationPtr path = path_from(start);
            if (!path) return nullptr;
            paths.push_back(builder_.select(path, root->columns));
        }
        return attribute(make(rel::Union{}, std::move(paths), root->columns), root->span);
    }

private:
    struct Input {
        RelationPtr rows;
        ObjectId object{};
        std::map<ColumnId, std::uint32_t> places{};  ///< In the object, of the columns that it passes on.
        std::size_t size = 0;
    };

    bool gather(const RelationPtr& relation) {
        if (!is_inner_join(*relation)) return follow(*relation, inputs_.emplace_back(Input{relation}));
        const expr::Exprs& conditions = relation->as<rel::Join>()->conditions;
        conditions_.insert(conditions_.end(), conditions.begin(), conditions.end());
        return inputs_.size() < kMostDeltaInputs && std::ranges::all_of(conditions, can_go_anywhere) &&
               gather(relation->inputs[0]) && gather(relation->inputs[1]);
    }

    /// False unless it is an object, with at most some of its rows and columns left out.
    bool follow(const Relation& relation, Input& input) const {
        if (const auto* get = relation.as<rel::Get>()) {
            input.object = get->object;
            input.size = environment_.count_rows ? environment_.count_rows(get->object) : 0;
            for (std::uint32_t place = 0; place < relation.columns.size(); ++place)
                input.places[relation.columns[place]] = place;
            return true;
        }
        if (const auto* filter = relation.as<rel::Filter>()) {
            // A join that starts from constants has few rows to keep, and need not read the other inputs
            // whole.
            const auto is_lookup = [](const ExprPtr& condition) {
                return condition->calls("=") || condition->is(expr::Kind::InSet);
            };
            return std::ranges::all_of(filter->conditions, can_go_anywhere) &&
                   std::ranges::none_of(filter->conditions, is_lookup) && follow(*relation.input(), input);
        }
        const auto* project = relation.as<rel::Project>();
        if (project == nullptr || !follow(*relation.input(), input)) return false;
        for (std::size_t i = 0; i < project->values.size(); ++i) {
            if (!project->values[i]->is(expr::Kind::Column)) return false;
            input.places[relation.columns[i]] = input.places.at(id_in(*project->values[i]));
        }
        return true;
    }

    /// Whether one of its indexes has just the columns that equalities with what is joined so far give.
    bool can_look_up(const Input& next, const Relation& joined) const {
        std::set<std::uint32_t> given;
        for (const ExprPtr& condition : conditions_) {
            std::optional<Equality> equality = Equality::from(condition);
            if (!equality) continue;
            if (!reads_only(equality->left, joined)) std::swap(equality->left, equality->right);
            const ExprPtr key = without_relabels(equality->right);
            if (reads_only(equality->left, joined) && key->is(expr::Kind::Column) &&
                next.rows->has(id_in(*key)))
                given.insert(next.places.at(id_in(*key)));
        }
        const auto is_given = [&](const ExprPtr& part) {
            return part->is(expr::Kind::Column) && given.contains(part->column);
        };
        return std::ranges::any_of(
            environment_.usable_indexes(next.object), [&](const catalog::Object* index) {
                return !given.empty() && index_key(*index).parts.size() == given.size() &&
                       std::ranges::all_of(index_key(*index).parts, is_given);
            });
    }

    /// Each step takes the smallest input that it can, which is likeliest to have one match.
    RelationPtr path_from(std::size_t start) const {
        RelationPtr joined = inputs_[start].rows;
        std::set<std::size_t> taken{start};
        expr::Exprs unplaced = conditions_;
        while (taken.size() < inputs_.size()) {
            std::size_t next = 0;
            while (next < inputs_.size() && (taken.contains(next) || !can_look_up(inputs_[next], *joined)))
                ++next;
            if (next == inputs_.size()) return nullptr;
            taken.insert(next);
            const auto is_known = [&](ColumnId column) {
                return joined->has(column) || inputs_[next].rows->has(column);
            };
            rel::Join step{.delta = next < start ? plan::DeltaStep::After : plan::DeltaStep::Before};
            for (ExprPtr& condition : std::exchange(unplaced, {}))
                (std::ranges::all_of(columns_in(*condition), is_known) ? step.conditions : unplaced)
                    .push_back(std::move(condition));
            joined = make(std::move(step), {joined, inputs_[next].rows});
        }
        return joined;
    }

    const Builder& builder_;
    const Environment& environment_;
    std::vector<Input> inputs_;
    expr::Exprs conditions_;
};

}  // namespace

/// From the top down, so that the whole of a run of joins is tried before its parts.
RelationPtr use_delta_joins(const RelationPtr& root, const Builder& builder, const Environment& environment) {
    return DownwardRewrite([&](const RelationPtr& relation) {
        return is_inner_join(*relation) ? DeltaJoin(builder, environment).plan(relation) : nullptr;
    })(root);
}

}  // namespace tideline::sql
