// Finds a CSV file's delimiter, header and types.
#include "connectors/framing/csv_tokenizer.h"
#include "connectors/survey/column_survey.h"
#include "connectors/survey/csv_layout.h"

namespace tideline::connectors {

namespace {

bool is_padded(const CsvField& field) {
    return field.trimmed().size() != field.text.size();
}

void settle_delimiter(Survey& survey, const CsvSample& sample, bool may_have_title) {
    char delimiter = detect_delimiter(sample, survey.format.columns);
    if (delimiter != ',' && survey.framing.has_header && is_one_column(sample, delimiter, may_have_title)) {
        survey.notices.push_back(fmt::format(
            "the file is read as one column, though some lines hold {:?}; DELIMITED BY and skip_lines decide",
            std::exchange(delimiter, ',')));
    } else if (delimiter != ',') {
        survey.notices.push_back(
            fmt::format("fields are read as delimited by {:?}; DELIMITED BY decides", delimiter));
    }
    survey.format.delimiter = survey.framing.delimiter = delimiter;
}

void settle_title(Survey& survey, const CsvSample& sample) {
    Framing& framing = survey.framing;
    framing.skip_lines = count_title_lines(sample, framing.delimiter);
    if (framing.skip_lines == 0) return;
    survey.options.settle("skip_lines", std::to_string(framing.skip_lines));
    survey.notices.push_back(fmt::format(
        "line {} is read as the header, and what is above it as a title; the option skip_lines decides",
        framing.skip_lines + 1));
}

void settle_csv_layout(Survey& survey, const TextSample& text) {
    const CsvSample sample{text.text, text.is_whole, survey.framing};
    const bool may_have_title = survey.framing.has_header && survey.options.find("skip_lines") == nullptr;
    if (!survey.format.delimiter) settle_delimiter(survey, sample, may_have_title);
    if (may_have_title) settle_title(survey, sample);
    if (survey.is_format_implied && starts_with_row(sample, survey.framing.delimiter)) {
        throw Error(sqlstate::kBadCopyFormat, "the first line could be a header or a row")
            .with_hint("Add FORMAT CSV WITH HEADER, or FORMAT CSV WITH n COLUMNS.");
    }
}

void read_header(Survey& survey, const Record* record) {
    if (record == nullptr) {
        if (!survey.columns.empty()) return;
        throw Error(sqlstate::kBadCopyFormat, "the file has no complete header line")
            .with_hint("Write one, or declare the columns after the source's name.");
    }
    const CsvRecord& header = *record->fields;
    survey.check_encoding(*record);
    check_header(header, names_of(survey.columns), survey.framing.matches_header);
    if (survey.options.find("trim") == nullptr && std::ranges::any_of(header.fields, is_padded)) {
        survey.options.settle("trim", "true");
        survey.notices.emplace_back(
            "the header has spaces around its fields, so they are dropped on every line; the option trim "
            "decides");
    }
    if (!survey.columns.empty()) return;
    if (std::ranges::any_of(header.fields, [](const CsvField& field) { return field.trimmed().empty(); })) {
        survey.notices.push_back(
            fmt::format("line {0} leaves some columns unnamed; if the header is further down, add WITH "
                        "(skip_lines = {0})",
                        header.line));
    }
    for (std::string& name : header_names(header)) survey.columns.push_back({std::move(name)});
    // A later file may lack the header, or have other columns.
    if (survey.has_more_to_come) survey.options.settle("match_header", "true");
    survey.framing.matches_header = survey.options.flag("match_header") == true;
}

void infer_csv_types(Survey& survey, RecordStream& records) {
    const SourceColumns& columns = survey.columns;
    const std::optional<std::string> null_text = survey.options.text("null_text");
    std::vector<ColumnSurvey> surveys(columns.begin(), columns.end());
    std::vector<std::size_t> padded_line(columns.size());
    std::size_t comment_line = 0;
    std::size_t total_line = 0;
    while (const Record* record = records.next()) {
        const CsvRecord& row = *record->fields;
        if (!row.problem.empty()) survey.check_encoding(*record);
        if (!row.problem.empty() || row.fields.size() != columns.size()) continue;
        if (comment_line == 0 && row.text.starts_with("# ")) comment_line = row.line;
        total_line = ascii::equal_ignoring_case(row.fields.front().text, "total") ? row.line : 0;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const std::string_view text = row.fields[i].trimmed();
            if (padded_line[i] == 0 && text.size() != row.fields[i].text.size()) padded_line[i] = row.line;
            if (!text.empty() && text != null_text) surveys[i].observe(text, row.line);
        }
    }
    if (comment_line != 0) {
        survey.notices.push_back(fmt::format(
            "line {} is read as a row; if it is a comment, add WITH (comment = '#')", comment_line));
    }
    if (total_line != 0) {
        survey.notices.push_back(
            fmt::format("line {} is read as a row; if it is a total, leave it out in a view", total_line));
    }
    ColumnSurvey::conclude(surveys, survey);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (padded_line[i] == 0 || !columns[i].type.is_string() || survey.options.find("trim") != nullptr)
            continue;
        survey.notices.push_back(
            fmt::format("column \"{}\" keeps the spaces around its values, as on line {}; WITH (trim = "
                        "true) drops them",
                        columns[i].name, padded_line[i]));
    }
}

}  // namespace

void survey_csv(Survey& survey, const TextSample& sample) {
    settle_csv_layout(survey, sample);
    Framing framing = survey.framing;
    if (!framing.has_header) framing.column_names = names_of(survey.columns);
    const auto bytes = survey.open();
    RecordStream records(*bytes, framing, survey.may_grow, survey.stop);
    if (framing.has_header) read_header(survey, records.next());
    infer_csv_types(survey, records);
    if (const std::size_t blanks = records.splitter().blank_rows(); blanks > 0) {
        survey.notices.push_back(fmt::format(
            "blank rows are skipped ({} so far); WITH (blank_rows = 'keep') reads them as NULLs", blanks));
    }
    note_unfinished_record(survey, records);
}

}  // namespace tideline::connectors
