// Which updates changed a query's rows between two times.
//
// It is the tracer's descent, through the plan at both times at once. At each operator only the rows that
// differ between the two matter: a row that has come is followed up the plan as it is now, and one that has
// gone up the plan as it was. A change that is not in a row's lineage is found by a further descent, from the
// operator at which one row displaces another.

#include "expr/calls.h"
#include "sql/lineage/earlier.h"
#include "sql/lineage/verdicts.h"

namespace tideline::sql::lineage {
namespace {

using expr::Exprs;

enum Version : std::uint8_t { Earlier, Later };
constexpr std::array kVersions{Earlier, Later};
using Restrictions = std::array<Restriction, 2>;

class CauseFinder {
public:
    CauseFinder(const Question& question, Time since)
        : question_(question),
          builder_(question.builder),
          tracer_(builder_, question.target, question.rows->columns.size()),
          derivation_(tracer_.derivation()),
          earlier_(builder_, question.environment, since) {}

    RelationPtr find() && {
        const RelationPtr query = without_failures(question_.query);
        descend(query, on_changes(query, query->columns, {keep_all, keep_all}), {"lineage"});

        const RelationPtr rows = without_failures(question_.rows);
        const ColumnId diff = builder_.add_column("diff", TypeId::BigInt);
        std::ranges::stable_partition(found_, [](const Found& each) { return each.cause.name == "lineage"; });
        const RelationPtr updates = judged(false, difference(rows, rows->columns, diff));
        const RelationPtr waiting =
            judged(true, builder_.extend(anti_join(builder_, distinct_rows(rows), rows->columns, updates),
                                         {{diff, expr::bigint(0)}}));
        return make(rel::Union{}, {updates, waiting}, updates->columns);
    }

private:
    struct Cause {
        std::string name;
        SqlSpanPtr span{};
    };
    struct Found {
        Cause cause;
        std::vector<RelationPtr> rows;
    };

    RelationPtr at(Version version, const RelationPtr& node) {
        return version == Earlier ? earlier_.of(node) : node;
    }

    static RelationPtr distinct_rows(const RelationPtr& rows) {
        return make(rel::Reduce{.key = rows->columns, .is_distinct = true}, {rows});
    }

    RelationPtr judged(bool by_time, const RelationPtr& rows) const {
        Verdicts verdicts(question_, {"cause", "caused_in", "caused_by"});
        for (const auto& [cause, paths] : found_) {
            if ((cause.name == "time") == by_time)
                verdicts.add(paths,
                             concatenated({Value(cause.name)}, verdicts.label_for(Clause::at(cause.span))));
        }
        return Builder::shared(verdicts.judge(rows));
    }

    /// The values in these columns that the node has more or fewer copies of than it had, and then how many
    /// more.
    RelationPtr difference(const RelationPtr& node, const ColumnIds& columns, ColumnId diff) {
        const ColumnIds sides{builder_.add_column("was", TypeId::Boolean),
                              builder_.add_column("is", TypeId::Boolean)};
        const ColumnIds counts{builder_.copy_of(diff), builder_.copy_of(diff)};
        std::vector<RelationPtr> both;
        rel::Reduce count{.key = columns, .is_distinct = true};
        for (const Version version : kVersions) {
            both.push_back(
                builder_.extend(at(version, node), {{sides[Earlier], expr::boolean(version == Earlier)},
                                                    {sides[Later], expr::boolean(version == Later)}}));
            count.aggregates.push_back({expr::resolve_aggregate("count", {}).function, {}, sides[version]});
        }
        const RelationPtr counted =
            make(std::move(count), {union_of(builder_, both, concatenated(columns, sides))}, counts);
        const RelationPtr changed = Builder::filter(counted, {expr::call("<>", builder_.refs(counts))});
        const expr::ExprPtr gain =
            expr::null_on_error(expr::call("-", builder_.refs({counts[Later], counts[Earlier]})));
        return builder_.select(builder_.extend(changed, {{diff, gain}}), concatenated(columns, {diff}));
    }

    /// Narrows the restrictions to the rows that have gone, and those that have come.
    Restrictions on_changes(const RelationPtr& node, const ColumnIds& columns, const Restrictions& keep) {
        const ColumnId diff = builder_.add_column("diff", TypeId::BigInt);
        const RelationPtr changes = Builder::shared(difference(node, columns, diff));
        Restrictions narrowed;
        for (const Version version : kVersions) {
            const RelationPtr own = Builder::filter(
                changes, {expr::call(version == Later ? ">" : "<", {builder_.ref(diff), expr::bigint(0)})});
            narrowed[version] = [this, own, whole = builder_.refs(columns), keep = keep[version]](
                                    const RelationPtr& rows, const ColumnIds& tags) {
                return keep(semi_join(builder_, rows, whole, own, whole), tags);
            };
        }
        return narrowed;
    }

    /// The values, at either time, of the node's rows that matter.
    Keys keys_at_both(const RelationPtr& node, const Exprs& values, const Restrictions& keep) {
        return united(builder_, {keys_of(builder_, earlier_.of(node), values, node->free, keep[Earlier]),
                                 keys_of(builder_, node, values, node->free, keep[Later])});
    }

    /// The input rows behind those that matter, at either time.
    Keys behind_at_both(const RelationPtr& node, std::size_t input, const Restriction& keep) {
        return united(builder_, {derivation_.behind(earlier_.of(node), input, keep),
                                 derivation_.behind(node, input, keep)});
    }

    void descend(const RelationPtr& node, const Restrictions& keep, const Cause& cause) {
        if (!tracer_.leads_to_target(node)) return;
        if (tracer_.is_target(*node)) {
            tracer_.count_path();
            const ColumnIds own = tracer_.columns_of_target(*node);
            found_.push_back(
                {cause, {keys_at_both(node, builder_.refs(own), on_changes(node, own, keep)).rows}});
            return;
        }
        if (follows_clock(*node)) add_passing_time(node, keep);
        const std::vector<RelationPtr>& inputs = derivation_.inputs_of(node);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            if (!tracer_.leads_to_target(inputs[i])) continue;
            const Cause own = derives_from(*node, i) ? cause : first_of(cause, "match", *node);
            if (is_linear(*node)) {
                descend(inputs[i],
                        {derivation_.restrict_input(earlier_.of(node), i, keep[Earlier]),
                         derivation_.restrict_input(node, i, keep[Later])},
                        own);
                add_matches(node, i, keep, cause);
            } else {
                descend_by_key(node, i, keep, cause);
            }
        }
    }

    /// The outermost reason is the one to give.
    static Cause first_of(const Cause& outer, const char* name, const Relation& node) {
        return outer.span ? outer : Cause{name, node.span};
    }

    void descend_to(const RelationPtr& input, const Keys& keys, const Cause& cause) {
        const Restriction keep = matching(builder_, keys);
        descend(input, {keep, keep}, cause);
    }

    void descend_by_key(const RelationPtr& node, std::size_t input, const Restrictions& keep,
                        const Cause& cause) {
        const RelationPtr& below = derivation_.inputs_of(node)[input];
        const ColumnIds data = node->as<rel::Recursive>() ? data_columns(*node) : node->columns;
        // These columns stay the same while the rest of a row changes.
        ColumnIds identity = node->as<rel::Recursive>() ? data : node->input()->columns;
        if (const auto* reduce = node->as<rel::Reduce>()) identity = reduce->key;
        const Keys changed = keys_at_both(node, builder_.refs(identity), on_changes(node, data, keep));
        const bool is_own_row = node->as<rel::TopK>() || node->as<rel::EmitOnClose>() ||
                                (node->as<rel::AsOfJoin>() && input == 0);
        descend_to(below,
                   node->as<rel::Reduce>() || is_own_row
                       ? changed
                       : behind_at_both(node, input, matching(builder_, changed)),
                   cause);
        if (node->as<rel::TopK>()) add_rivals(node, changed, cause);
    }

    /// The input's rows that are there at both times, as often.
    RelationPtr unchanged(const RelationPtr& input) {
        const RelationPtr changes =
            difference(input, input->columns, builder_.add_column("diff", TypeId::BigInt));
        return anti_join(builder_, input, input->columns, make(rel::Shared{.is_opaque = true}, {changes}));
    }

    /// A row that comes or goes under a limit, and has not changed itself, was moved by those ranked before
    /// it.
    void add_rivals(const RelationPtr& node, const Keys& changed, const Cause& cause) {
        rel::TopK leading = *node->as<rel::TopK>();
        const Keys groups = keys_of(builder_, unchanged(node->input()), builder_.refs(leading.key),
                                    node->free, matching(builder_, changed));
        leading.limit =
            std::min<Int128>(Int128{leading.limit.value_or(0)} + std::exchange(leading.offset, 0), INT64_MAX);
        const Restriction keep = matching(builder_, groups);
        descend_to(node->input(),
                   keys_at_both(make(std::move(leading), node->inputs), changed.values, {keep, keep}),
                   first_of(cause, "rival", *node));
    }

    /// A padded row comes and goes with the rows of the other side that match it.
    void add_matches(const RelationPtr& node, std::size_t input, const Restrictions& keep,
                     const Cause& cause) {
        Relation::Op op = node->op;
        rel::Join* join = join_in(op);
        if (join == nullptr || join->kind == rel::JoinKind::Inner ||
            (join->kind == rel::JoinKind::Left && input == 0))
            return;
        const RelationPtr& preserved = node->inputs[1 - input];
        Bindings padding;
        for (const ColumnId column : node->inputs[input]->columns)
            padding.emplace_back(column, expr::null(builder_.field(column).type));
        const RelationPtr padded =
            builder_.extend(unmatched(builder_, op, preserved, node->inputs[input]), padding);
        const Keys lonely = keys_at_both(padded, builder_.refs(preserved->columns),
                                         on_changes(padded, preserved->columns, keep));

        const ColumnIds supplied = concatenated(preserved->columns, lonely.outer);
        const RelationPtr others =
            make(rel::Project{builder_.refs(lonely.rows->columns)}, {lonely.rows}, supplied);
        const Restriction matches = [others, conditions = join->conditions](const RelationPtr& rows,
                                                                            const ColumnIds&) {
            return Builder::join({rel::JoinKind::Inner, conditions}, others, rows);
        };
        descend(node->inputs[input], {matches, matches}, first_of(cause, "match", *node));
    }

    static bool follows_clock(const Relation& node) {
        const auto reads_clock = [](const expr::ExprPtr& condition) { return expr::reads_now(*condition); };
        return node.as<rel::EmitOnClose>() ||
               (node.as<rel::Filter>() &&
                std::ranges::any_of(node.as<rel::Filter>()->conditions, reads_clock));
    }

    /// A row that the clock lets in or out has not changed, so it is its lineage that is shown.
    void add_passing_time(const RelationPtr& node, const Restrictions& keep) {
        const Exprs whole = builder_.refs(node->columns);
        const Restriction moved =
            matching(builder_, keys_at_both(node, whole, on_changes(node, node->columns, keep)));
        const auto* filter = node->as<rel::Filter>();
        const SqlSpanPtr span =
            filter == nullptr ? node->span
                              : (*std::ranges::find_if(filter->conditions, [](const expr::ExprPtr& each) {
                                    return expr::reads_now(*each);
                                }))->span;
        found_.push_back({{"time", span}, tracer_.rows_behind(unchanged(node->input()), moved)});
    }

    const Question& question_;
    Builder& builder_;
    Tracer tracer_;
    Derivation& derivation_;
    EarlierPlan earlier_;
    std::vector<Found> found_;
};

}  // namespace

RelationPtr causes_of_change(const Question& question, Time since) {
    return CauseFinder(question, since).find();
}

}  // namespace tideline::sql::lineage
