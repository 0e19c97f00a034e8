#include "connectors/source_column.h"

#include "core/error.h"
#include "core/values/ascii.h"
#include "core/values/utf8.h"
#include "sql/parser/parser.h"

namespace tideline::connectors {

std::string fold_name(std::string_view outside) {
    return ascii::lowered(utf8::clip(outside, sql::kMaxNameBytes));
}

std::vector<std::string> fold_distinct_names(const std::vector<std::string>& outside) {
    std::map<std::string, int> uses;
    for (const std::string& name : outside) ++uses[fold_name(name)];
    std::vector<std::string> names;
    names.reserve(outside.size());
    for (const std::string& name : outside)
        names.emplace_back(uses[fold_name(name)] > 1 ? utf8::clip(name, sql::kMaxNameBytes)
                                                     : fold_name(name));
    return names;
}

void check_column_count(std::size_t found, std::size_t declared) {
    if (found == 0 || found > kMaxSourceColumns) {
        throw Error(sqlstate::kTooManyColumns, "a source must have from 1 to {} columns, not {}",
                    kMaxSourceColumns, found);
    }
    if (declared != 0 && declared != found) {
        throw Error(sqlstate::kInvalidTableDefinition, "{} columns are declared, but the data has {}",
                    declared, found);
    }
}

std::vector<std::string> names_of(const SourceColumns& columns) {
    std::vector<std::string> names;
    std::ranges::transform(columns, std::back_inserter(names), &SourceColumn::name);
    return names;
}

Schema schema_of(const SourceColumns& columns) {
    Schema schema;
    for (const SourceColumn& column : columns) schema.push_back({column.name, column.type});
    return schema;
}

}  // namespace tideline::connectors
