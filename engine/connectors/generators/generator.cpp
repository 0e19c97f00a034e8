#include "connectors/generators/generator.h"

namespace tideline::connectors {

Generator::Generator(std::vector<SourceRelation> relations, const GeneratorBasics& basics)
    : relations_(std::move(relations)), tick_(basics.tick), now_(basics.start) {
    for (const SourceRelation& relation : relations_) writers_.emplace_back(types_of(relation.columns));
}

SourceUpdates Generator::take() {
    SourceUpdates updates;
    for (BlockWriter& writer : writers_) updates.push_back({.blocks = writer.take()});
    pending_rows_ = 0;
    return updates;
}

void Generator::add_row(std::size_t relation, std::initializer_list<Datum> values, Diff diff) {
    Block& block = writers_[relation].next();
    std::size_t column = 0;
    for (const Datum& value : values) block.column(column++).push(value);
    block.diffs().push_back(diff);
    ++pending_rows_;
}

Word settle_number(ConnectorOptions& options, std::string_view name, Word fallback, Word least, Word most) {
    options.settle(name, std::to_string(fallback));
    return *options.number(name, least, most);
}

}  // namespace tideline::connectors
