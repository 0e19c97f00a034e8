// A schema, a NUL, and then a message or an object container file to be read with it.
#include "connectors/avro/avro_schema.h"
#include "connectors/records/format_definition.h"
#include "core/rows/block.h"
#include "pieces.h"
#include "targets.h"

namespace tideline::fuzz {

bool avro(std::string_view input) {
    using namespace connectors;
    const std::string schema(input.substr(0, input.find('\0')));
    const std::string_view data = input.substr(std::min(schema.size() + 1, input.size()));
    const bool is_container = data.starts_with("Obj");
    return accepts([&] {
        sql::ast::Format format{sql::ast::Format::Kind::AvroSchema, {}, schema};
        const ConnectorOptions options({}, {}, {});
        const auto decoder = make_decoder({format, {}}, {options, {}, is_container});
        Block rows(types_of(schema_of(decoder->columns())));
        if (!is_container) return decoder->decode({.value = data}, rows.columns());

        Pieces bytes(data, 64);
        RecordStream records(bytes,
                             {.codec = Codec::None,
                              .layout = Layout::AvroContainer,
                              .avro_reader = std::make_shared<AvroSchema>(schema)},
                             false, {});
        // A block of empty records may rightly hold millions.
        const Record* record = nullptr;
        for (int left = 100; left > 0 && (record = records.next()) != nullptr; --left)
            decoder->decode(*record, rows.columns());
    });
}

}  // namespace tideline::fuzz
