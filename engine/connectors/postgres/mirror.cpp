#include "connectors/postgres/mirror.h"

#include <absl/strings/str_split.h>

#include "connectors/carried_rows.h"
#include "connectors/postgres/text_rows.h"
#include "core/rows/consolidator.h"
#include "core/values/text_form.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::chrono::seconds kRestAfterFailedCopy{2};

}  // namespace

Mirror::Mirror(FollowedTable table, const std::string& signature, ReadBack stored)
    : table_(std::move(table)), stored_(std::move(stored)) {
    const std::vector<std::string> parts = absl::StrSplit(signature, ' ');
    const ErrorCounts errors = stored_().errors;
    if (!errors.counts().contains(table_.not_yet_copied())) identity_ = parts.front();
    column_identities_.assign(parts.begin() + 1, parts.end());
    column_identities_.resize(table_.columns.size());
    // The other errors of a table that is not stale stand for rows.
    for (const auto& [error, count] : errors.counts()) {
        if (error.column) column_identities_.at(*error.column).clear();
        if (!error.column && is_stale()) outage_ = error;
        if (error.column || is_stale()) committed_errors_.add(error, count);
    }
}

std::string Mirror::signature() const {
    return fmt::format("{} {}", identity_, fmt::join(column_identities_, " "));
}

void Mirror::succeed(Mirror& earlier) {
    if (outage_ || earlier.is_stale()) return mark_stale();
    identity_ = earlier.identity_;
    copied_at_ = earlier.copied_at_;
    replaces_ = earlier.replaces_;
    has_updates_ = true;
    pending_ = carry_rows(earlier.pending_, earlier.table_.columns, table_.columns, table_.not_yet_copied());
    const auto is_lost = [](const ErrorCounts& errors, std::uint32_t column) {
        return std::ranges::any_of(errors.counts(),
                                   [&](const auto& entry) { return entry.first.column == column; });
    };
    for (std::uint32_t column = 0; column < table_.columns.size(); ++column) {
        const std::optional<std::uint32_t> place = earlier.table_.place_of(table_.columns[column].name);
        column_identities_[column] = place ? earlier.column_identities_[*place] : "";
        if (!is_blank(column) && (is_lost(committed_errors_, column) || is_lost(pending_.errors, column)))
            return mark_stale();
    }
    pending_.errors = earlier.pending_.errors;
}

void Mirror::check(const UpstreamTable* upstream) {
    upstream_ = upstream != nullptr ? *upstream : UpstreamTable();
    layouts_.clear();
    const std::optional<Error> problem =
        upstream != nullptr ? upstream->problem_for(table_) : no_such_table(table_);
    if (problem && !is_blocked_) {
        mark_stale();
        start_over();
    }
    if (problem) outage_ = problem;
    is_blocked_ = problem.has_value();
    if (identity_ != upstream_.identity && !is_stale()) mark_stale();
    for (std::uint32_t i = 0; i < table_.columns.size() && !is_stale(); ++i) {
        if (is_blank(i)) continue;
        if (upstream_.problem_for(table_.columns[i])) {
            blank(i);
        } else if (const UpstreamColumn& column = *upstream_.find(table_.columns[i].name);
                   column.continues(column_identities_[i])) {
            column_identities_[i] = column.identity();
        } else {
            mark_stale();
        }
    }
    has_updates_ |= !holds_up_commits() && errors().counts() != committed_errors_.counts();
}

ErrorCounts Mirror::errors() const {
    ErrorCounts errors;
    if (outage_) errors.add(*outage_, 1);
    for (std::uint32_t column = 0; column < table_.columns.size() && !outage_; ++column) {
        if (!is_blank(column)) continue;
        Error error = upstream_.problem_for(table_.columns[column]).value_or(table_.not_yet_copied());
        error.column = column;
        errors.add(error, 1);
    }
    return errors;
}

bool Mirror::wants_copy() const {
    if (is_blocked_ || is_stale()) return !is_blocked_;
    for (std::size_t column = 0; column < table_.columns.size(); ++column) {
        if (is_blank(column) && !upstream_.problem_for(table_.columns[column])) return true;
    }
    return false;
}

/// Its stored rows stay, so that only the difference arrives with its next copy.
void Mirror::mark_stale() {
    if (!outage_) replaces_ = false;
    identity_.clear();
    indexes_.clear();
    pending_ = {};
    open_.reset();
}

void Mirror::start_over() {
    indexes_.clear();
    pending_ = {};
    open_.reset();
    replaces_ = has_updates_ = true;
}

void Mirror::step_aside(Error cause) {
    mark_stale();
    outage_ = std::move(cause);
    has_updates_ = true;
}

void Mirror::take_copy(TableCopy copy, Lsn position) {
    if (copy.failure) {
        if (copy.failure->state == sqlstate::kSerializationFailure) return;
        next_try_ = Steady::now() + kRestAfterFailedCopy;
        if (is_stale() && !is_blocked_) step_aside(*copy.failure);
        return;
    }
    start_over();
    upstream_ = std::move(copy.upstream);
    pending_ = std::move(copy.rows);
    identity_ = upstream_.identity;
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
        const Field& column = table_.columns[i];
        column_identities_[i] =
            std::ranges::count(copy.blank_columns, i) > 0 ? "" : upstream_.find(column.name)->identity();
    }
    copied_at_ = position;
    outage_.reset();
    is_blocked_ = false;
    layouts_.clear();
}

Delta Mirror::contents() const {
    if (replaces_) return pending_;
    Delta contents = stored_();
    contents.errors.add(committed_errors_, -1);
    contents.add(pending_);
    return contents;
}

void Mirror::blank(std::uint32_t column) {
    Delta rows = contents();
    // A row that could not be held may be one that now can.
    if (!rows.errors.empty()) return mark_stale();
    for (BlockPtr& block : rows.blocks) {
        const auto blanked = std::make_shared<Block>(*block);
        blanked->column(column).clear();
        blanked->column(column).push_nulls(block->size());
        block = blanked;
    }
    start_over();
    pending_.blocks = std::move(rows.blocks);
    column_identities_[column].clear();
}

const Mirror::Layout* Mirror::layout_of(const RelationPtr& relation) {
    if (const auto known = layouts_.find(relation->oid);
        known != layouts_.end() && known->second.relation == relation)
        return &known->second;
    Layout layout{relation};
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
        const Field& column = table_.columns[i];
        std::optional<std::size_t>& place = layout.places.emplace_back();
        if (is_blank(i)) continue;
        const auto sent =
            std::ranges::find(relation->columns, column.name, &pgoutput::Relation::Attribute::name);
        if (sent == relation->columns.end()) return nullptr;
        const UpstreamColumn& now = *upstream_.find(column.name);
        const bool is_as_now = sent->type == now.sent_type && sent->modifiers == now.sent_modifiers;
        if (!is_as_now &&
            !(is_native_type(sent->type) && widens(native_type(sent->type, sent->modifiers), column.type)))
            return nullptr;
        place = sent - relation->columns.begin();
    }
    std::vector<std::string> key;
    if (std::ranges::count(upstream_.leaves, relation->oid, &UpstreamTable::Leaf::oid) > 0) {
        for (const pgoutput::Relation::Attribute& sent : relation->columns) {
            if (sent.is_in_identity) key.push_back(sent.name);
        }
    } else {
        // A partitioned table's messages claim its own replica identity, but hold what its partitions logged.
        for (const UpstreamTable::Leaf& leaf : upstream_.leaves) {
            if (!leaf.key.empty()) key = leaf.key;
        }
        layout.has_whole_rows = key.empty();
    }
    for (const std::string& name : key) {
        const std::optional<std::uint32_t> column = table_.place_of(name);
        if (column && !is_blank(*column)) layout.key.push_back(*column);
    }
    if (layout.key.size() != key.size()) layout.key.clear();
    return &(layouts_[relation->oid] = std::move(layout));
}

Mirror::Decoded Mirror::decode(const pgoutput::Tuple& tuple, const pgoutput::Tuple& earlier,
                               const Layout& layout, bool only_key) const {
    using Kind = pgoutput::Cell::Kind;
    Decoded decoded{Row(table_.columns.size())};
    for (std::uint32_t i = 0; i < table_.columns.size(); ++i) {
        const std::optional<std::size_t> at = layout.places[i];
        if (!at || (only_key && std::ranges::count(layout.key, i) == 0)) continue;
        if (*at >= tuple.size()) return {.is_puzzling = true};
        const bool is_as_before =
            tuple[*at].kind == Kind::Unchanged && *at < earlier.size() && earlier[*at].kind == Kind::Text;
        const pgoutput::Cell& cell = is_as_before ? earlier[*at] : tuple[*at];
        if (cell.kind == Kind::Unchanged) decoded.untouched.push_back(i);
        if (cell.kind != Kind::Text) continue;
        const Field& column = table_.columns[i];
        try {
            decoded.row[i] =
                column.type.is_string() ? Value(std::string(cell.text)) : parse_value(column.type, cell.text);
        } catch (const Error& error) {
            decoded.is_puzzling =
                column.type.id == TypeId::Enum && error.state == sqlstate::kInvalidTextRepresentation;
            decoded.error = unholdable(upstream_.shown(), column.name, error);
            break;
        }
    }
    return decoded;
}

std::optional<Row> Mirror::find_row(const std::vector<std::uint32_t>& key, const Row& probe) {
    if (const auto index = std::ranges::find(indexes_, key, &KeyIndex::key); index != indexes_.end()) {
        std::optional<Row> row = index->find(probe);
        if (!index->is_outdated()) return row;
        indexes_.erase(index);
    }
    const Delta rows = contents();
    return indexes_.emplace_back(key, rows.blocks).find(probe);
}

void Mirror::push(const Decoded& decoded, Diff diff) {
    has_updates_ = true;
    if (decoded.error) return pending_.errors.add(*decoded.error, diff);
    if (!open_ || open_->full())
        pending_.blocks.push_back(open_ = std::make_shared<Block>(types_of(table_.columns)));
    open_->push(decoded.row, diff);
    for (KeyIndex& index : indexes_)
        diff > 0 ? index.add(pending_.blocks.back(), open_->size() - 1) : index.erase(decoded.row);
    std::erase_if(indexes_, std::mem_fn(&KeyIndex::is_outdated));
}

bool Mirror::apply(const pgoutput::Change& change, const RelationPtr& relation, Lsn commit,
                   bool is_last_try) {
    if (!follows(change.relation, commit)) return true;
    const Layout* layout = layout_of(relation);
    const bool has_old_row = layout != nullptr && layout->has_whole_rows.value_or(change.has_old_row);
    Decoded before;
    Decoded after;
    if (layout != nullptr && change.removes)
        before = decode(change.before.empty() ? change.after : change.before, {}, *layout, !has_old_row);
    if (layout != nullptr && change.adds) after = decode(change.after, change.before, *layout, false);
    if (layout == nullptr || before.is_puzzling || after.is_puzzling) {
        if (is_last_try) mark_stale();
        return false;
    }
    bool is_known = before.untouched.empty() && (after.untouched.empty() || (change.removes && !has_old_row));
    if (is_known && change.removes && !has_old_row) {
        std::optional<Row> old =
            layout->key.empty() || before.error ? std::nullopt : find_row(layout->key, before.row);
        is_known = old.has_value();
        if (old) before.row = std::move(*old);
    }
    if (!is_known) {
        mark_stale();
        return true;
    }
    for (const std::uint32_t column : after.untouched) after.row[column] = before.row[column];
    if (change.removes) push(before, -1);
    if (change.adds) push(after, 1);
    return true;
}

void Mirror::apply(const pgoutput::Truncate& truncate, Lsn commit) {
    const auto is_named = [&](Oid oid) {
        return follows(oid, commit) && std::ranges::count(truncate.relations, oid) > 0;
    };
    if (std::ranges::none_of(upstream_.members, is_named)) return;
    // Which rows were in some of the partitions is not known here.
    std::ranges::all_of(upstream_.leaves, is_named, &UpstreamTable::Leaf::oid) ? start_over() : mark_stale();
}

Delta Mirror::take_updates() {
    if (!std::exchange(has_updates_, false)) return {};
    Delta updates = std::exchange(pending_, {});
    open_.reset();
    const ErrorCounts earlier_errors = std::exchange(committed_errors_, errors());
    updates.errors.add(committed_errors_);
    if (!std::exchange(replaces_, false)) {
        updates.errors.add(earlier_errors, -1);
        return updates;
    }
    const Delta old = stored_();
    updates.errors.add(old.errors, -1);
    if (old.blocks.empty()) return updates;
    updates.blocks = consolidate(types_of(table_.columns), updates.blocks, old.blocks);
    indexes_.clear();
    return updates;
}

}  // namespace tideline::connectors::postgres
