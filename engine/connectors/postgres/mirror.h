// One upstream table, as its source has it between two commits.
//
// A table is copied at some position, and the stream then supplies what committed from there on. Whenever the
// stream cannot say what happened to it, the table is stale, and must be copied again. A column that cannot
// be had is blank: it is NULL, and has an error of its own.
#pragma once

#include "connectors/postgres/key_index.h"
#include "connectors/postgres/pgoutput.h"
#include "connectors/postgres/table_copy.h"

namespace tideline::connectors::postgres {

using RelationPtr = std::shared_ptr<const pgoutput::Relation>;

class Mirror {
public:
    using Steady = std::chrono::steady_clock;
    /// Gives all that has been committed to its relation.
    using ReadBack = std::function<Delta()>;

    /// `signature` is that of its last commit; empty if it has had none.
    Mirror(FollowedTable table, const std::string& signature, ReadBack stored);

    const FollowedTable& table() const { return table_; }
    std::string signature() const;
    /// The same table, whose enums may have gained labels.
    void relabel(FollowedTable table) { table_ = std::move(table); }
    /// Goes on from the mirror of the relation that its own has replaced.
    void succeed(Mirror& earlier);

    /// Compares it with the table as that is now, which is null if it has gone.
    void check(const UpstreamTable* upstream);
    /// Why it shows no rows, or a column none.
    ErrorCounts errors() const;
    const std::set<Oid>& members() const { return upstream_.members; }
    /// Whether it is out of the publication, or its being there makes writes fail.
    bool is_wrongly_published() const {
        return upstream_.is_published == (upstream_.hazard || upstream_.obstacle);
    }

    // Copying

    /// Whether nothing upstream stands in the way of one.
    bool can_be_copied() const { return !is_blocked_; }
    bool wants_copy() const;
    /// Whether its last copy failed too lately for another.
    bool is_resting() const { return Steady::now() < next_try_; }
    bool is_stale() const { return identity_.empty(); }
    /// Whether a commit would show rows of it that are out of date.
    bool holds_up_commits() const { return is_stale() && !outage_; }
    /// Lets the other tables go on. It is in error until it has been copied.
    void step_aside(Error cause);
    /// Replaces its rows by the copy's, which is as of `position`, or takes on its failure.
    void take_copy(TableCopy copy, Lsn position);

    // Following. What is about other tables, or committed before its copy, is ignored.

    /// False if the table's definition may have changed. It has then done nothing, or on the last try become
    /// stale.
    bool apply(const pgoutput::Change& change, const RelationPtr& relation, Lsn commit, bool is_last_try);
    void apply(const pgoutput::Truncate& truncate, Lsn commit);

    bool has_updates() const { return has_updates_; }
    /// Those since the last call.
    Delta take_updates();

private:
    /// How a relation's tuples are laid out.
    struct Layout {
        RelationPtr relation;
        std::vector<std::optional<std::size_t>> places;  ///< Of each column; nothing for a blank one.
        std::vector<std::uint32_t> key;                  ///< Empty if a column of it is not followed.
        std::optional<bool>
            has_whole_rows;  ///< Whether its old tuples are whole; nothing if each message says.
    };
    struct Decoded {
        Row row;
        std::optional<Error> error{};            ///< If Tideline cannot hold it.
        std::vector<std::uint32_t> untouched{};  ///< The columns with large values that were not sent.
        bool is_puzzling = false;
    };

    bool follows(Oid relation, Lsn commit) const {
        return !is_stale() && commit >= copied_at_ && members().contains(relation);
    }
    bool is_blank(std::size_t column) const { return column_identities_[column].empty(); }
    void mark_stale();
    void start_over();
    void blank(std::uint32_t column);
    /// Those that are stored and those that are pending, with its own errors left out.
    Delta contents() const;

    /// Null if the tuples do not have its columns.
    const Layout* layout_of(const RelationPtr& relation);
    Decoded decode(const pgoutput::Tuple& tuple, const pgoutput::Tuple& earlier, const Layout& layout,
                   bool only_key) const;
    std::optional<Row> find_row(const std::vector<std::uint32_t>& key, const Row& probe);
    void push(const Decoded& decoded, Diff diff);

    FollowedTable table_;
    ReadBack stored_;
    UpstreamTable upstream_;  ///< As last seen.

    std::string identity_;
    std::vector<std::string> column_identities_;
    Lsn copied_at_ = 0;
    std::optional<Error> outage_;  ///< What it shows while it is stale.
    bool is_blocked_ = false;
    Steady::time_point next_try_;
    ErrorCounts committed_errors_;  ///< What `errors` gave at the last commit.

    std::map<Oid, Layout> layouts_;
    std::vector<KeyIndex> indexes_;  ///< Made when first needed. Partitions may have different keys.
    Delta pending_;
    std::shared_ptr<Block> open_;  ///< The last of its blocks, if rows may still be added to that.
    bool replaces_ = false;        ///< Whether what is pending is all of its contents.
    bool has_updates_ = false;
};

}  // namespace tideline::connectors::postgres
