#include "support/fake_feed.h"

#include "sql/parser/parser.h"
#include "support/cells.h"

namespace tideline::testing {

FakeFeed::FakeFeed(const std::string& statement, Time start) : now_(start) {
    prepare(statement, false);
    contents.resize(prepared.relations.size());
    prepared.source->start(*this, {});
    advance(0);
}

void FakeFeed::prepare(const std::string& statement, bool is_saved) {
    prepared = connectors::prepare_source(*sql::parse_statement(statement)->as<sql::ast::CreateSource>(),
                                          {now_, {}, is_saved});
}

void FakeFeed::advance(Time milliseconds) {
    now_ += milliseconds;
    while (!tasks_.empty() && tasks_.begin()->first <= now_) tasks_.extract(tasks_.begin()).mapped()();
}

void FakeFeed::restart() {
    tasks_.clear();
    report(connectors::SourceStatus::Starting, "");
    const std::string definition = prepared.definition;
    const QString first_columns = columns();
    prepare(definition, true);
    ensure(prepared.definition == definition && columns() == first_columns,
           "a saved definition leaves nothing open");
    prepared.source->start(
        *this, position_ ? std::optional(connectors::Resumption{*position_, contents, upper}) : std::nullopt);
    advance(0);
}

void FakeFeed::drive(const connectors::ManualCommand& command) {
    prepared.source->drive(command, [] {});
    advance(0);
}

QString FakeFeed::text_of(const Block& block, std::size_t row, std::size_t relation) const {
    return QString::fromStdString(
        fmt::to_string(fmt::join(cells_of(prepared.relations[relation].columns, block, row), "|")));
}

QStringList FakeFeed::rows(std::size_t relation) const {
    QStringList rows;
    for (const BlockPtr& block : contents[relation].blocks) {
        for (std::size_t row = 0; row < block->size(); ++row) rows << text_of(*block, row, relation);
    }
    return rows;
}

QStringList FakeFeed::table(std::size_t relation) const {
    std::map<QString, Diff> counts;
    for (const BlockPtr& block : contents[relation].blocks) {
        for (std::size_t row = 0; row < block->size(); ++row)
            counts[text_of(*block, row, relation)] += block->diffs()[row];
    }
    QStringList rows;
    for (const auto& [row, count] : counts)
        rows << QStringList(std::abs(count), count < 0 ? "MINUS " + row : row);
    return rows;
}

QString FakeFeed::columns() const {
    QStringList fields;
    for (const Field& field : prepared.relations.front().columns)
        fields << QString::fromStdString(field.name + " " + field.type.short_name());
    return fields.join(", ");
}

QString FakeFeed::notices() const {
    QString all;
    for (const std::string& notice : prepared.notices) all += QString::fromStdString(notice + "\n");
    return all;
}

void FakeFeed::commit(connectors::SourceUpdates updates, std::string position, Task accepted) {
    ensure(updates.size() == contents.size(), "a commit has a delta for each relation");
    for (std::size_t i = 0; i < updates.size(); ++i) contents[i].add(updates[i]);
    position_ = std::move(position);
    ++commits;
    post(std::move(accepted));
}

void FakeFeed::commit_batches(std::vector<Batch> batches, std::string position, bool is_addendum,
                              Task accepted) {
    const Batch& batch = batches.front();
    if (is_addendum) position.insert(0, position_.value());
    ensure(batch.lower == upper && batch.upper >= upper, "a batch starts where the last one ended");
    Delta all;
    for (const Delta& delta : batch.deltas) {
        ensure(delta.time >= upper && delta.time < batch.upper,
               "a batch's times are in order, and within it");
        upper = delta.time + 1;
        for (const BlockPtr& block : delta.blocks) {
            for (std::size_t row = 0; row < block->size(); ++row)
                history << QString::fromStdString(fmt::format("{} {:+} ", delta.time, block->diffs()[row])) +
                               text_of(*block, row, 0);
        }
        if (!delta.errors.empty()) history << QString::number(delta.time) + " error";
        all.add(delta);
    }
    upper = batch.upper;
    commit({all}, std::move(position), std::move(accepted));
}

void FakeFeed::report(connectors::SourceStatus reported, std::string message) {
    status = reported;
    remark = QString::fromStdString(message);
}

QString refusal_of(const std::string& statement) {
    try {
        const FakeFeed feed(statement);
        return {};
    } catch (const Error& error) {
        return QString::fromStdString(error.message + " " + error.hint);
    }
}

}  // namespace tideline::testing
