// The rows of a CSV table, without its title, its header, its comments and its blank lines.
#include <set>

#include "connectors/framing/csv_tokenizer.h"
#include "connectors/framing/splitter.h"
#include "connectors/source_column.h"
#include "core/values/utf8.h"
#include "sql/parser/parser.h"

namespace tideline::connectors {

namespace {

class CsvSplitter final : public Splitter {
public:
    explicit CsvSplitter(const Framing& framing)
        : framing_(framing),
          tokenizer_(framing.delimiter, framing.has_escapes, framing.comment),
          header_due_(framing.has_header),
          width_(framing.has_header ? 0 : framing.column_names.size()) {}

    void append(std::string_view text, bool last) override { tokenizer_.append(text, last); }

    Record* next() override {
        if (refusal_) throw Error(*refusal_);
        while (const CsvRecord* row = tokenizer_.next()) {
            if (row->line <= framing_.skip_lines || !is_wanted(*row)) continue;
            record_.value = row->text;
            record_.fields = row;
            record_.line = row->line;
            return &record_;
        }
        return nullptr;
    }

    bool has_partial_record() const override { return tokenizer_.has_partial_record(); }
    std::size_t pending_bytes() const override { return tokenizer_.pending_bytes(); }
    std::size_t blank_rows() const override { return blank_rows_; }

private:
    bool is_wanted(const CsvRecord& row) {
        if (row.blank()) {
            const bool could_be_row = row.fields.size() == width_;
            if (could_be_row && !framing_.keeps_blank_rows) ++blank_rows_;
            return could_be_row && framing_.keeps_blank_rows;
        }
        if (!std::exchange(header_due_, false)) return ++rows_after_header_ > framing_.rows_under_header;
        width_ = row.fields.size();
        if (framing_.column_names.empty()) return true;
        try {
            check_header(row, framing_.column_names, framing_.matches_header);
        } catch (const Error& error) {
            refusal_ = error;
            throw;
        }
        return false;
    }

    Framing framing_;
    CsvTokenizer tokenizer_;
    bool header_due_;
    std::size_t width_;
    std::size_t rows_after_header_ = 0;
    std::size_t blank_rows_ = 0;
    std::optional<Error> refusal_;
    Record record_;
};

}  // namespace

std::unique_ptr<Splitter> make_csv_splitter(const Framing& framing) {
    return std::make_unique<CsvSplitter>(framing);
}

std::vector<std::string> header_names(const CsvRecord& header) {
    std::vector<std::string> names;
    std::set<std::string> taken;
    for (const CsvField& field : header.fields) {
        std::string base = fold_name(CsvField{field.text}.trimmed());
        if (base.empty()) base = fmt::format("column{}", names.size() + 1);
        std::string name = base;
        for (int repeat = 2; !taken.insert(name).second; ++repeat) {
            const std::string suffix = fmt::format("_{}", repeat);
            name = std::string(utf8::clip(base, sql::kMaxNameBytes - suffix.size())) + suffix;
        }
        names.push_back(std::move(name));
    }
    return names;
}

void check_header(const CsvRecord& header, const std::vector<std::string>& column_names, bool must_match) {
    if (!header.problem.empty()) {
        throw Error(sqlstate::kBadCopyFormat, "the header at line {} cannot be read: {}", header.line,
                    header.problem);
    }
    check_column_count(header.fields.size(), column_names.size());
    const std::vector<std::string> names = header_names(header);
    for (std::size_t i = 0; i < column_names.size(); ++i) {
        if (column_names[i] == names[i]) continue;
        if (std::ranges::count(names, column_names[i]) > 0) {
            throw Error(sqlstate::kInvalidTableDefinition,
                        R"(column "{}" is declared where the header has "{}")", column_names[i], names[i])
                .with_hint("Columns are matched by position. Declare them in the file's order.");
        }
        if (!must_match) continue;
        throw Error(sqlstate::kBadCopyFormat,
                    R"(the header at line {} has "{}" in place of "{}"; if names may differ, set )"
                    "match_header = false",
                    header.line, names[i], column_names[i]);
    }
}

}  // namespace tideline::connectors
