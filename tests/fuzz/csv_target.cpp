// A CSV file, from its encoding to its typed rows. Every row of the right width must fit the types that were
// inferred, and the records must not depend on how the bytes arrive.
#include "connectors/framing/csv_tokenizer.h"
#include "connectors/records/format_definition.h"
#include "connectors/sniffing/sniffer.h"
#include "core/rows/block.h"
#include "pieces.h"
#include "targets.h"

namespace tideline::fuzz {

namespace {

using namespace connectors;

std::vector<std::string> decode_csv(Pieces bytes, const Framing& framing, Decoder& decoder) {
    RecordStream records(bytes, framing, false, {});
    std::vector<std::string> seen;
    while (const Record* record = records.next()) {
        seen.push_back(fmt::format("{} {}", record->line, *record->value));
        Block row(types_of(schema_of(decoder.columns())));
        const bool is_whole = record->fields->problem.empty() && record->fields->fields.size() == row.width();
        require(accepts([&] { decoder.decode(*record, row.columns()); }) == is_whole, seen.back());
    }
    return seen;
}

}  // namespace

bool csv(std::string_view input) {
    Framing framing{.codec = codec_of(input), .layout = Layout::Csv, .has_header = true};
    sql::ast::Format format;
    SourceColumns columns;
    ConnectorOptions options({}, {}, {});
    std::vector<std::string> notices;
    const ByteOpener open = [input] { return std::make_unique<Pieces>(input, input.size()); };
    if (!accepts([&] { Sniffer{open, false, {}, framing, format, columns, options, notices, {}}.run(); }))
        return false;
    framing.column_names = names_of(columns);
    const auto decoder = make_decoder({format, columns}, {options, {}, true});
    require(decode_csv({input, input.size()}, framing, *decoder) == decode_csv({input, 3}, framing, *decoder),
            "small pieces give other records");
    return true;
}

}  // namespace tideline::fuzz
