// Finds a CSV file's delimiter, header and types.
#include "connectors/framing/csv_tokenizer.h"
#include "connectors/sniffing/column_sniffer.h"
#include "connectors/sniffing/csv_layout.h"

namespace tideline::connectors {

namespace {

bool is_padded(const CsvField& field) {
    return field.trimmed().size() != field.text.size();
}

void settle_delimiter(Sniffer& sniffer, const CsvSample& sample, bool may_have_title) {
    char delimiter = detect_delimiter(sample, sniffer.format.columns);
    if (delimiter != ',' && sniffer.framing.has_header && is_one_column(sample, delimiter, may_have_title)) {
        sniffer.notices.push_back(fmt::format(
            "the file is read as one column, though some lines hold {:?}; DELIMITED BY and skip_lines decide",
            std::exchange(delimiter, ',')));
    } else if (delimiter != ',') {
        sniffer.notices.push_back(
            fmt::format("fields are read as delimited by {:?}; DELIMITED BY decides", delimiter));
    }
    sniffer.format.delimiter = sniffer.framing.delimiter = delimiter;
}

void settle_title(Sniffer& sniffer, const CsvSample& sample) {
    Framing& framing = sniffer.framing;
    framing.skip_lines = count_title_lines(sample, framing.delimiter);
    if (framing.skip_lines == 0) return;
    sniffer.options.settle("skip_lines", std::to_string(framing.skip_lines));
    sniffer.notices.push_back(fmt::format(
        "line {} is read as the header, and what is above it as a title; the option skip_lines decides",
        framing.skip_lines + 1));
}

void settle_csv_layout(Sniffer& sniffer, const TextSample& text) {
    const CsvSample sample{text.text, text.is_whole, sniffer.framing};
    const bool may_have_title = sniffer.framing.has_header && sniffer.options.find("skip_lines") == nullptr;
    if (!sniffer.format.delimiter) settle_delimiter(sniffer, sample, may_have_title);
    if (may_have_title) settle_title(sniffer, sample);
    if (sniffer.is_format_implied && starts_with_row(sample, sniffer.framing.delimiter)) {
        throw Error(sqlstate::kBadCopyFormat, "the first line could be a header or a row")
            .with_hint("Add FORMAT CSV WITH HEADER, or FORMAT CSV WITH n COLUMNS.");
    }
}

void read_header(Sniffer& sniffer, const Record* record) {
    if (record == nullptr) {
        if (!sniffer.columns.empty()) return;
        throw Error(sqlstate::kBadCopyFormat, "the file has no complete header line")
            .with_hint("Write one, or declare the columns after the source's name.");
    }
    const CsvRecord& header = *record->fields;
    sniffer.check_encoding(*record);
    check_header(header, names_of(sniffer.columns), sniffer.framing.matches_header);
    if (sniffer.options.find("trim") == nullptr && std::ranges::any_of(header.fields, is_padded)) {
        sniffer.options.settle("trim", "true");
        sniffer.notices.emplace_back(
            "the header has spaces around its fields, so they are dropped on every line; the option trim "
            "decides");
    }
    if (!sniffer.columns.empty()) return;
    if (std::ranges::any_of(header.fields, [](const CsvField& field) { return field.trimmed().empty(); })) {
        sniffer.notices.push_back(
            fmt::format("line {0} leaves some columns unnamed; if the header is further down, add WITH "
                        "(skip_lines = {0})",
                        header.line));
    }
    for (std::string& name : header_names(header)) sniffer.columns.push_back({std::move(name)});
    // A later file may lack the header, or have other columns.
    if (sniffer.has_more_to_come) sniffer.options.settle("match_header", "true");
    sniffer.framing.matches_header = sniffer.options.flag("match_header") == true;
}

void infer_csv_types(Sniffer& sniffer, RecordStream& records) {
    const SourceColumns& columns = sniffer.columns;
    const std::optional<std::string> null_text = sniffer.options.text("null_text");
    std::vector<ColumnSniffer> sniffers(columns.begin(), columns.end());
    std::vector<std::size_t> padded_line(columns.size());
    std::size_t comment_line = 0;
    std::size_t total_line = 0;
    while (const Record* record = records.next()) {
        const CsvRecord& row = *record->fields;
        if (!row.problem.empty()) sniffer.check_encoding(*record);
        if (!row.problem.empty() || row.fields.size() != columns.size()) continue;
        if (comment_line == 0 && row.text.starts_with("# ")) comment_line = row.line;
        total_line = ascii::equal_ignoring_case(row.fields.front().text, "total") ? row.line : 0;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const std::string_view text = row.fields[i].trimmed();
            if (padded_line[i] == 0 && text.size() != row.fields[i].text.size()) padded_line[i] = row.line;
            if (!text.empty() && text != null_text) sniffers[i].observe(text, row.line);
        }
    }
    if (comment_line != 0) {
        sniffer.notices.push_back(fmt::format(
            "line {} is read as a row; if it is a comment, add WITH (comment = '#')", comment_line));
    }
    if (total_line != 0) {
        sniffer.notices.push_back(
            fmt::format("line {} is read as a row; if it is a total, leave it out in a view", total_line));
    }
    ColumnSniffer::conclude(sniffers, sniffer);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (padded_line[i] == 0 || !columns[i].type.is_string() || sniffer.options.find("trim") != nullptr)
            continue;
        sniffer.notices.push_back(
            fmt::format("column \"{}\" keeps the spaces around its values, as on line {}; WITH (trim = "
                        "true) drops them",
                        columns[i].name, padded_line[i]));
    }
}

}  // namespace

void sniff_csv(Sniffer& sniffer, const TextSample& sample) {
    settle_csv_layout(sniffer, sample);
    Framing framing = sniffer.framing;
    if (!framing.has_header) framing.column_names = names_of(sniffer.columns);
    const auto bytes = sniffer.open();
    RecordStream records(*bytes, framing, sniffer.may_grow, sniffer.stop);
    if (framing.has_header) read_header(sniffer, records.next());
    infer_csv_types(sniffer, records);
    if (const std::size_t blanks = records.splitter().blank_rows(); blanks > 0) {
        sniffer.notices.push_back(fmt::format(
            "blank rows are skipped ({} so far); WITH (blank_rows = 'keep') reads them as NULLs", blanks));
    }
    note_unfinished_record(sniffer, records);
}

}  // namespace tideline::connectors
