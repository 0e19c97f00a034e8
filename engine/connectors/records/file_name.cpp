#include "connectors/records/file_name.h"

#include <map>

#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

std::optional<NamedFormat> format_by_extension(std::string_view name) {
    using enum sql::ast::Format::Kind;
    static const std::map<std::string_view, NamedFormat> formats{{".csv", {Csv}},
                                                                 {".tsv", {Csv, '\t'}},
                                                                 {".tab", {Csv, '\t'}},
                                                                 {".json", {Json}},
                                                                 {".geojson", {Json}},
                                                                 {".jsonl", {Json, {}, true}},
                                                                 {".ndjson", {Json, {}, true}},
                                                                 {".avro", {AvroOwnSchema}},
                                                                 {".log", {Text}},
                                                                 {".txt", {Text}}};
    for (const std::string_view packing : {".gz", ".gzip", ".zst", ".zstd"}) {
        if (name.ends_with(packing)) name.remove_suffix(packing.size());
    }
    const auto found = formats.find(name.substr(std::min(name.rfind('.'), name.size())));
    return found == formats.end() ? std::nullopt : std::optional(found->second);
}

/// One that ends with a choice, as `*.{csv,csv.gz}` does, must say the same in each way.
std::optional<NamedFormat> format_by_glob(std::string_view glob) {
    const std::size_t opening = glob.rfind('{');
    if (!glob.ends_with('}') || opening == std::string_view::npos) return format_by_extension(glob);
    const std::string stem(glob.substr(0, opening));
    std::string_view choices = glob.substr(opening + 1, glob.size() - opening - 2);
    const auto take_choice = [&] {
        return format_by_extension(stem +
                                   std::string(ascii::take_while(choices, [](char c) { return c != ','; })));
    };
    const std::optional<NamedFormat> first = take_choice();
    while (ascii::take(choices, ',')) {
        if (take_choice() != first) return std::nullopt;
    }
    return first;
}

}  // namespace

std::optional<NamedFormat> format_by_name(const sql::ast::Connector& connector) {
    if (const auto* file = std::get_if<sql::ast::FileConnector>(&connector))
        return format_by_extension(ascii::lowered(file->path));
    const auto* s3 = std::get_if<sql::ast::S3Connector>(&connector);
    return s3 != nullptr && s3->matching ? format_by_glob(ascii::lowered(*s3->matching)) : std::nullopt;
}

}  // namespace tideline::connectors
