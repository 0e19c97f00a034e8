#include "sql/binder/closing.h"

#include "expr/calls.h"
#include "expr/time_windows.h"

namespace tideline::sql {
namespace {

using catalog::TimeColumn;

Error cannot_close(std::string_view why) {
    return Error(sqlstate::kFeatureNotSupported, "EMIT ON WINDOW CLOSE {}", why);
}

class Closer {
public:
    explicit Closer(Builder& builder) : builder_(builder) {}

    /// The last projections come after the closing, so that they never see a window that is only half full.
    RelationPtr close(const RelationPtr& relation) {
        if (relation->as<rel::Project>() && expose_end(relation->input()))
            return with_inputs(relation, {close(relation->input())});
        const std::optional<Windowed> windowed = expose_end(relation);
        if (!windowed) {
            throw cannot_close("needs a query that groups or partitions by a window")
                .with_hint("Select from TUMBLE, HOP or SESSION, and GROUP BY window_start or window_end.");
        }
        time_ = *builder_.time_of(windowed->end);
        type_ = builder_.field(windowed->end).type;
        if (!time_.has_progress()) {
            throw cannot_close("needs windows over a column that has a watermark")
                .with_hint(
                    "After the columns of its table or source, write WATERMARK FOR at AS at - INTERVAL '5 "
                    "seconds'.");
        }
        survey(relation);
        check_retention();
        std::vector branches{builder_.select(closing(windowed->relation, windowed->end), relation->columns)};
        for (const RelationPtr& sessions : time_.retention > 0 ? sessions_ : std::vector<RelationPtr>())
            branches.push_back(errors_for_long(sessions, relation->columns));
        return branches.size() == 1 ? branches.front()
                                    : make(rel::Union{}, std::move(branches), relation->columns);
    }

private:
    /// A relation with a column that has the end of each row's window.
    struct Windowed {
        RelationPtr relation;
        ColumnId end;
    };

    bool is_window(ColumnId column) const {
        const TimeColumn* time = builder_.time_of(column);
        return time != nullptr && time->is_window();
    }

    std::optional<Windowed> expose_end(const RelationPtr& relation) {
        for (const ColumnId column : relation->columns) {
            if (!is_window(column)) continue;
            TimeColumn time = *builder_.time_of(column);
            if (std::exchange(time.role, TimeColumn::Role::WindowEnd) == TimeColumn::Role::WindowEnd)
                return Windowed{relation, column};
            if (time.is_session()) continue;
            const ColumnId end = builder_.add_column("window_end", builder_.field(column).type);
            builder_.set_time(end, &time);
            return Windowed{
                builder_.extend(relation, {{end, expr::later_by(builder_.ref(column), time.window_size)}}),
                end};
        }
        return carry_end_up(relation);
    }

    /// For a relation that has left the end out, or a session's group that has only its start.
    std::optional<Windowed> carry_end_up(const RelationPtr& relation) {
        const auto* reduce = relation->as<rel::Reduce>();
        const auto has_window = [&](const ColumnIds& key) {
            return std::ranges::any_of(key, [&](ColumnId column) { return is_window(column); });
        };
        if (relation->inputs.empty() || relation->as<rel::Union>() || relation->as<rel::Recursive>() ||
            relation->as<rel::Repeat>() || (reduce != nullptr && !has_window(reduce->key)))
            return {};
        for (std::size_t i = 0; i < relation->inputs.size(); ++i) {
            const std::optional<Windowed> below = expose_end(relation->inputs[i]);
            if (!below) continue;
            std::vector<RelationPtr> inputs = relation->inputs;
            inputs[i] = below->relation;
            Relation::Op op = relation->op;
            ColumnIds defined = relation->defined;
            ColumnId end = below->end;
            if (auto* project = std::get_if<rel::Project>(&op)) {
                project->values.push_back(builder_.ref(defined.emplace_back(end)));
            } else if (auto* group = std::get_if<rel::Reduce>(&op)) {
                group->aggregates.push_back(
                    {expr::resolve_aggregate("max", {builder_.ref(end)}).function, {end}});
                end = defined.emplace_back(builder_.copy_of(end));
            }
            return Windowed{
                attribute(make(std::move(op), std::move(inputs), std::move(defined)), relation->span), end};
        }
        return {};
    }

    /// A window closes once all the query's inputs that have watermarks have passed its end.
    void survey(const RelationPtr& relation) {
        if (!surveyed_.insert(relation.get()).second) return;
        for (const ColumnId column : relation->as<rel::Get>() ? relation->columns : ColumnIds()) {
            const TimeColumn* time = builder_.time_of(column);
            if (time != nullptr && time->has_progress() &&
                builder_.field(column).type.has_date() == type_.has_date())
                time_.merge(*time);
        }
        if (relation->as<rel::Sessions>()) sessions_.push_back(relation);
        if (const auto* top = relation->as<rel::TopK>()) check_stays_within_windows(*relation, top->key);
        if (const auto* window = relation->as<rel::Window>())
            check_stays_within_windows(*relation, window->key);
        for (const RelationPtr& input : relation->inputs) survey(input);
    }

    /// A row's rank among those of other windows would depend on which of them happened to have come.
    void check_stays_within_windows(const Relation& relation, const ColumnIds& key) {
        if (std::ranges::any_of(key, [&](ColumnId column) { return is_window(column); }) ||
            !expose_end(relation.input()))
            return;
        throw cannot_close("cannot rank or limit rows across windows")
            .with_hint("PARTITION BY window_start, or do that in a second view over this one.");
    }

    void check_retention() const {
        if (time_.retention == 0) return;
        Word longest = time_.window_size;
        for (const RelationPtr& sessions : sessions_)
            longest = std::max(longest, sessions->as<rel::Sessions>()->gap);
        if (longest > time_.retention) {
            throw cannot_close("cannot have a window that is longer than its input's RETAIN ROWS")
                .with_detail("The first rows of a window would be forgotten before it closed.")
                .with_hint("Retain the rows for at least as long as the window.");
        }
        if (time_.watermarks.size() > 1 && !time_.is_timeline) {
            throw cannot_close("cannot wait for several watermarks when an input has RETAIN ROWS")
                .with_detail(
                    "The input that is ahead would forget rows of windows that the others keep open.")
                .with_hint("Close each input's windows in a view of its own, and join those.");
        }
        if (time_.is_session() && sessions_.empty())
            throw cannot_close(
                "over rows that are forgotten needs SESSION in the view's own query, or in a plain view");
    }

    RelationPtr closing(const RelationPtr& rows, ColumnId end) const {
        const plan::EmitOnClose terms{
            .clock = {time_.is_timeline ? catalog::ticks_per_ms(type_) : 0},
            .longest_window = time_.is_session() ? time_.retention : time_.window_size,
            .retention = time_.retention};
        return make(rel::EmitOnClose{end, time_.watermarks, terms}, {rows});
    }

    /// No size bounds a session. One that outlasts the retention is about to lose its first row, and then the
    /// view gets an error, in place of a count that is too low.
    RelationPtr errors_for_long(const RelationPtr& sessions, const ColumnIds& columns) {
        const rel::Sessions& op = *sessions->as<rel::Sessions>();
        const ColumnId limit = builder_.add_column("retained_until", type_);
        const RelationPtr limited = builder_.extend(
            sessions, {{limit, expr::later_by(builder_.ref(sessions->defined.front()), time_.retention)}});
        const RelationPtr too_long = Builder::filter(
            limited, {expr::call(">", {expr::later_by(builder_.ref(op.time), op.gap), builder_.ref(limit)})});
        const expr::ExprPtr message = expr::call(
            "concat",
            {expr::literal(
                 Value(std::string(
                     "a session is longer than its input's RETAIN ROWS, and lost its first rows at ")),
                 TypeId::Text),
             builder_.ref(limit)});
        const RelationPtr closed = closing(builder_.distinct(builder_.select(too_long, {limit})), limit);
        Bindings blanks;
        for (const ColumnId column : columns)
            blanks.emplace_back(column, expr::null(builder_.field(column).type));
        return Builder::project(Builder::filter(closed, {expr::call("mz_error", {message})}), blanks);
    }

    Builder& builder_;
    TimeColumn time_;  ///< Of the windows, merged with all that they wait for.
    Type type_;
    std::set<const Relation*> surveyed_;
    std::vector<RelationPtr> sessions_;
};

}  // namespace

RelationPtr emit_on_close(const RelationPtr& query, Builder& builder) {
    RelationPtr closed = Closer(builder).close(query);
    // Its rows outlive those that they come from.
    for (const ColumnId column : closed->columns) {
        if (builder.time_of(column) == nullptr) continue;
        TimeColumn time = *builder.time_of(column);
        time.retention = 0;
        // An event's own time may be far behind the watermark by the time that its window closes.
        builder.set_time(column, time.is_window() ? &time : nullptr);
    }
    return closed;
}

}  // namespace tideline::sql
