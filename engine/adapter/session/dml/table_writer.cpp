#include "adapter/session/dml/table_writer.h"

#include "core/values/text_form.h"
#include "expr/evaluator.h"

namespace tideline::adapter {
namespace {

/// Some adjacent columns of a block, as a block of their own.
BlockPtr columns_of(const BlockPtr& block, std::size_t first, std::size_t count) {
    if (count == block->width()) return block;
    std::vector<Column> columns;
    for (std::size_t i = first; i < first + count; ++i) columns.push_back(block->column(i));
    auto part = std::make_shared<Block>(std::move(columns));
    part->diffs() = block->diffs();
    return part;
}

BlockPtr evaluated(const expr::Exprs& values, const Block& rows) {
    std::vector<Column> columns;
    for (const expr::ExprPtr& value : values) {
        expr::RowErrors errors;
        columns.push_back(expr::Evaluator(value).evaluate({rows.chunk().columns, rows.size()}, errors));
        if (!errors.empty()) throw std::move(errors.front().error);
    }
    auto result = std::make_shared<Block>(std::move(columns));
    result->diffs() = rows.diffs();
    return result;
}

class TableWriter {
public:
    TableWriter(const sql::PlannedWrite& write, const catalog::Object& table, TableAccess& tables)
        : write_(write), table_(table), types_(types_of(table.columns)), tables_(tables) {}

    /// For rows that the table has already, and keeps.
    void admit(const Block& rows) {
        check(rows);
        tables_.add_keys(table_, rows);
    }

    /// All removals go first, so that rows may swap their keys.
    void apply(const Blocks& blocks) {
        const std::size_t width = types_.size();
        for (const BlockPtr& block : blocks) {
            if (write_.removes) tables_.remove(table_, columns_of(block, 0, width));
        }
        for (const BlockPtr& block : blocks) {
            if (!write_.removes) {
                for (const BlockPtr& rows : numbered(columns_of(block, 0, width)))
                    write_.on_conflict ? upsert(*rows) : insert(rows);
            } else {
                if (write_.adds) add(columns_of(block, width, width));
                count_in(columns_of(block, block->width() - write_.columns.size(), write_.columns.size()));
            }
        }
    }

    Written written;

private:
    Blocks numbered(const BlockPtr& rows) {
        if (write_.numbered.empty()) return {rows};
        BlockWriter writer(types_);
        for (std::size_t i = 0; i < rows->size(); ++i) {
            for (Diff copy = 0; copy < rows->diffs()[i]; ++copy) {
                Row row = rows->row(i);
                for (const std::uint32_t column : write_.numbered) {
                    if (row[column].is_null()) row[column] = Value(tables_.take_number(table_, column));
                }
                writer.push(row);
            }
        }
        return writer.take();
    }

    void insert(const BlockPtr& rows) {
        add(rows);
        count_in(evaluated(write_.returning, *rows));
    }

    void add(const BlockPtr& rows) {
        check(*rows);
        tables_.add(table_, rows);
    }

    void count_in(const BlockPtr& rows) {
        for (const Diff copies : rows->diffs()) written.count += copies;
        if (rows->width() > 0) written.returned.push_back(rows);
    }

    BlockPtr block_of(const Row& row) const {
        auto block = std::make_shared<Block>(types_);
        block->push(row, 1);
        return block;
    }

    void upsert(const Block& rows) {
        for (std::size_t i = 0; i < rows.size(); ++i) upsert(rows.row(i), rows.diffs()[i]);
    }

    void upsert(const Row& proposed, Diff copies) {
        const BlockPtr block = block_of(proposed);
        check(*block);
        for (Diff copy = 0; copy < copies; ++copy) {
            std::optional<Row> existing;
            for (const std::size_t key : write_.on_conflict->keys) {
                if (!existing)
                    existing =
                        tables_.find(table_, key, key_values(proposed, table_.constraints().keys[key]));
            }
            if (!existing) {
                insert(block);
                touched_.insert(proposed);
            } else if (write_.on_conflict->condition) {
                update(*existing, proposed);
            }
        }
    }

    void update(const Row& existing, const Row& proposed) {
        if (touched_.contains(existing)) {
            throw Error(sqlstate::kCardinalityViolation,
                        "ON CONFLICT DO UPDATE command cannot affect row a second time")
                .with_hint(
                    "Ensure that no rows proposed for insertion within the same command have duplicate "
                    "constrained values.");
        }
        Block both(make_columns(doubled(types_)));
        Row row = existing;
        row.insert(row.end(), proposed.begin(), proposed.end());
        both.push(row, 1);
        if (evaluated({write_.on_conflict->condition}, both)->column(0).word(0) == 0) return;
        const BlockPtr updated = evaluated(write_.on_conflict->new_row, both);
        tables_.remove(table_, block_of(existing));
        insert(updated);
        touched_.insert(updated->row(0));
    }

    static std::vector<Type> doubled(const std::vector<Type>& types) {
        std::vector<Type> twice = types;
        twice.insert(twice.end(), types.begin(), types.end());
        return twice;
    }

    void check(const Block& rows) const {
        for (std::size_t column = 0; column < types_.size(); ++column) {
            if (!table_.constraints().not_null[column] || !rows.column(column).may_have_nulls()) continue;
            for (std::size_t row = 0; row < rows.size(); ++row) {
                if (!rows.column(column).is_null(row)) continue;
                throw Error(sqlstate::kNotNullViolation,
                            R"(null value in column "{}" of relation "{}" violates not-null constraint)",
                            table_.columns[column].name, table_.name.name)
                    .with_detail(failing_row(rows.row(row)));
            }
        }
        for (const auto& [name, condition, text] : table_.constraints().checks) {
            const BlockPtr verdicts = evaluated({condition}, rows);
            for (std::size_t row = 0; row < rows.size(); ++row) {
                if (verdicts->column(0).datum(row) != Datum::of(Word{0})) continue;
                throw Error(sqlstate::kCheckViolation,
                            R"(new row for relation "{}" violates check constraint "{}")", table_.name.name,
                            name)
                    .with_detail(failing_row(rows.row(row)));
            }
        }
    }

    std::string failing_row(const Row& row) const {
        std::vector<std::string> values;
        for (const Value& value : row)
            values.push_back(value.is_null() ? "null" : format_value(types_[values.size()], value));
        return fmt::format("Failing row contains ({}).", fmt::join(values, ", "));
    }

    const sql::PlannedWrite& write_;
    const catalog::Object& table_;
    std::vector<Type> types_;
    TableAccess& tables_;
    std::set<Row> touched_;
};

/// Whether rows that the one revision allows might not be allowed, or be keyed otherwise, by the other.
bool may_reject_rows(const catalog::Constraints& before, const catalog::Constraints& after) {
    const auto is_known = [&](const catalog::Check& check) {
        return std::ranges::any_of(before.checks, [&](const catalog::Check& old) {
            return expr::equal(*old.condition, *check.condition);
        });
    };
    return !std::ranges::equal(before.keys, after.keys, {}, &catalog::UniqueKey::columns,
                               &catalog::UniqueKey::columns) ||
           !std::ranges::all_of(after.checks, is_known) ||
           !std::ranges::equal(before.not_null, after.not_null, std::greater_equal());
}

}  // namespace

Written write_rows(const sql::PlannedWrite& write, const catalog::Object& table, const Blocks& rows,
                   TableAccess& tables) {
    TableWriter writer(write, table, tables);
    writer.apply(rows);
    return std::move(writer.written);
}

void convert_rows(const catalog::Object& before, const catalog::Object& after,
                  const std::vector<sql::ColumnSource>& sources, TableAccess& tables,
                  const MemoryBudget& budget) {
    const catalog::Layout& old_layout = before.as<catalog::Table>()->layout;
    const catalog::Layout& layout = after.as<catalog::Table>()->layout;
    if (layout == old_layout && !may_reject_rows(before.constraints(), after.constraints())) return;
    const Blocks rows = tables.examine(before);
    tables.reshape(after);

    sql::PlannedWrite insertion;
    expr::Exprs values;
    // A new slot is NULL in every stored row already, so one that stays NULL needs no write.
    bool changes_rows =
        !std::ranges::all_of(old_layout.slot_of, [&](std::uint32_t slot) { return layout.has_slot(slot); });
    for (std::uint32_t column = 0; column < sources.size(); ++column) {
        const auto& [earlier, value] = sources[column];
        values.push_back(value ? value : expr::column(earlier.value(), after.columns[column].type));
        if (!value) continue;
        tables.start_slot(after, layout.slot_of[column],
                          earlier ? std::optional(old_layout.slot_of[*earlier]) : std::nullopt);
        if (!earlier && after.constraints().identity_of(column) != nullptr) insertion.numbered.insert(column);
        changes_rows |=
            !value->is(expr::Kind::Literal) || !value->literal.is_null() || !insertion.numbered.empty();
    }
    TableWriter writer(insertion, after, tables);
    for (const BlockPtr& block : rows) {
        budget.check_write(block->memory());
        const BlockPtr converted = evaluated(values, *block);
        if (!changes_rows) {
            writer.admit(*converted);
            continue;
        }
        tables.retract(before, block);
        writer.apply({converted});
    }
}

std::vector<sql::ColumnSource> unchanged_columns(const catalog::Object& table) {
    std::vector<sql::ColumnSource> sources;
    sources.reserve(table.columns.size());
    for (std::uint32_t column = 0; column < table.columns.size(); ++column) sources.push_back({column});
    return sources;
}

}  // namespace tideline::adapter
