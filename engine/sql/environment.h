// What planning a statement needs to know of the database and the session.
#pragma once

#include <bitset>

#include "catalog/catalog.h"
#include "core/rows/block.h"

namespace tideline::sql {

/// The optimizer's rewrites. None changes a result, and each can be switched off to check that.
enum class Rewrite : std::uint8_t {
    ConstantFolding,
    PredicatePushdown,
    ProjectionPushdown,
    JoinOrdering,
    Indexes,
    CommonSubplans,
    AggregatePushdown,
};

inline constexpr std::array<std::string_view, 7> kRewriteSettings{"enable_constant_folding",
                                                                  "enable_predicate_pushdown",
                                                                  "enable_projection_pushdown",
                                                                  "enable_join_ordering",
                                                                  "enable_indexes",
                                                                  "enable_common_subplans",
                                                                  "enable_aggregate_pushdown"};

namespace ast {
struct Statement;
}

struct OptimizerSettings {
    bool allows(Rewrite rewrite) const { return !disabled[static_cast<std::size_t>(rewrite)]; }

    std::bitset<kRewriteSettings.size()> disabled;
    Word max_recursive_iterations = 100'000;
};

/// `$1` and the rest. A statement is described with no values, which settles the unknown types.
struct Parameters {
    /// A generic plan has these two as well, beyond any that a statement can name.
    static constexpr std::uint32_t kTransactionStart = UINT32_MAX, kStatementStart = UINT32_MAX - 1;

    std::vector<Type> types;
    std::optional<Row> values = Row{};
};

/// A session's hold on a sequence. Any thread may call these.
struct SequenceHandle {
    std::function<Word()> next;
    std::function<Word()> current;  ///< What `next` last gave this session.
    std::function<void(Word value, bool is_called)> set;
    Row state;  ///< Its last value, and whether that has been given out.
};

/// What an expression may do to its session. Any thread may call these.
struct SessionEffects {
    std::function<Word()> last_number;
    /// It takes effect when the statement ends. It gives the value as it will be shown.
    std::function<std::string(const std::string& name, const std::string& value, bool is_local)> set_setting;
};

/// What a write within WITH has returned.
struct WrittenRows {
    Schema columns;
    Blocks rows;
};

struct Environment {
    /// The indexes on an object that a plan may read.
    std::vector<const catalog::Object*> usable_indexes(ObjectId id) const {
        std::vector<const catalog::Object*> indexes;
        if (settings.allows(Rewrite::Indexes) && can_use_index) indexes = catalog.indexes_on(id);
        std::erase_if(indexes, [&](const catalog::Object* index) { return !can_use_index(*index); });
        return indexes;
    }

    const catalog::Catalog& catalog;
    /// Whether the query will be kept up to date, and so must mean the same at every time.
    bool maintained = false;
    /// Whether a query for one time has temporal filters too, which can tell that their rows are long past.
    bool notes_row_ages = false;
    /// Whether a maintained query keeps what its ORDER BY sorts by, after its own columns.
    bool carries_sort_keys = false;
    /// Whether the plan is to be run in later transactions, with other values. It is `maintained` too.
    bool is_generic = false;
    OptimizerSettings settings{};
    Parameters parameters{};
    Word transaction_start = 0;  ///< What `now()` gives, in microseconds.
    Word statement_start = 0;
    catalog::Bindings bindings{};  ///< Of a definition that has been planned before.
    catalog::SearchPath search_path{};
    const TimeZone* time_zone = nullptr;
    bool is_definition = false;   ///< Whether its text is kept, and so must mean the same on another day.
    bool runs_at_writes = false;  ///< As a check does, whose `now()` is then the `LocalMoment`.
    std::map<const ast::Statement*, WrittenRows> written{};
    bool is_about_body = false;  ///< Whether the body of the function that is being checked is its own text.

    // Each of these may be left empty.
    std::function<bool(const catalog::Object& index)> can_use_index{};
    /// Whether a materialized view must be worked out afresh, to show a transaction its own writes.
    std::function<bool(const catalog::Object& view)> must_expand{};
    /// Told of each place where the statement's own text names an object.
    std::function<void(const catalog::Object&, std::size_t position, bool has_alias)> on_reference{};
    /// Likewise for a type, a function, a sequence, or a table that a table's definition names. `holder` has
    /// that name, or is the table whose column has the sequence.
    std::function<void(const catalog::Object& holder, const catalog::Name& name, std::size_t position)>
        on_name{};
    std::function<SequenceHandle(const catalog::SequenceUse&)> open_sequence{};
    std::function<SessionEffects()> effects{};
    std::function<std::map<std::string, std::string>()> all_settings{};

    std::function<std::size_t(ObjectId)> count_rows{};
    /// At most so many of a stored relation's blocks, from all over it.
    std::function<Blocks(ObjectId, std::size_t most)> sample_blocks{};
    /// What a stored relation held at a time that is complete, in its columns. Throws if that is not known.
    std::function<Blocks(const catalog::Object&, Time)> rows_as_of{};
    /// The value of a setting. Throws for an unknown name.
    std::function<std::string(const std::string&)> setting{};
};

}  // namespace tideline::sql
