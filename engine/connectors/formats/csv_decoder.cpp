// FORMAT CSV.
#include "connectors/formats/decoder.h"
#include "connectors/framing/csv_tokenizer.h"

namespace tideline::connectors {

namespace {

class CsvDecoder final : public Decoder {
public:
    CsvDecoder(SourceColumns columns, char delimiter, bool has_escapes, bool trim, LocalSpelling spelling)
        : Decoder(std::move(columns)),
          delimiter_(delimiter),
          has_escapes_(has_escapes),
          trim_(trim),
          spelling_(std::move(spelling)) {}

    void decode(const Record& record, std::span<Column> out) override {
        if (record.fields != nullptr) {
            decode_row(*record.fields, out);
            return;
        }
        CsvTokenizer tokenizer(delimiter_, has_escapes_);
        tokenizer.append(record.value->empty() ? "\n" : *record.value, true);
        decode_row(*tokenizer.next(), out);
        if (tokenizer.next() != nullptr)
            throw Error(sqlstate::kBadCopyFormat, "the message holds more than one row");
    }

private:
    void decode_row(const CsvRecord& row, std::span<Column> out) const {
        if (!row.problem.empty()) throw Error(sqlstate::kBadCopyFormat, "{}", row.problem);
        if (row.fields.size() != out.size()) {
            throw Error(sqlstate::kBadCopyFormat, "expected {} fields, but found {}{}", out.size(),
                        row.fields.size(),
                        row.text.starts_with('#') ? "; the option comment = '#' skips comments" : "");
        }
        for_each_column([&](std::size_t i) {
            const CsvField& field = row.fields[i];
            const Type& type = columns()[i].type;
            const bool is_string = type.is_string();
            const std::string_view text = trim_ || !is_string ? field.trimmed() : field.text;
            // Some programs quote every field, so `""` is NULL too wherever it could not be an empty string.
            if ((text.empty() || text == spelling_.null_text) && !(field.quoted && is_string)) {
                push_null(i, out[i]);
            } else {
                spelling_.push(type, text, out[i]);
            }
        });
    }

    char delimiter_;
    bool has_escapes_;
    bool trim_;
    LocalSpelling spelling_;
};

}  // namespace

std::unique_ptr<Decoder> make_csv_decoder(SourceColumns columns, char delimiter, bool has_escapes, bool trim,
                                          LocalSpelling spelling) {
    return std::make_unique<CsvDecoder>(std::move(columns), delimiter, has_escapes, trim,
                                        std::move(spelling));
}

}  // namespace tideline::connectors
