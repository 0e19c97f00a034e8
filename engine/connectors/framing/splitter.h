// Finds where records end in text that arrives in pieces of any size.
#pragma once

#include <array>
#include <memory>

#include "connectors/framing/decompressor.h"
#include "connectors/framing/encoding.h"
#include "connectors/record.h"

namespace tideline::connectors {

class AvroSchema;

enum class Layout : std::uint8_t {
    JsonLines,
    JsonArray,
    JsonValues,
    Csv,
    TextLines,
    FilledLines,
    ByteLines,
    AvroContainer
};
inline constexpr std::array<std::string_view, 3> kJsonLayoutNames{"lines", "array", "values"};

inline constexpr Word kDefaultMaxExpansion = 200;

/// How the bytes of a file or an object become records.
struct Framing {
    bool is_text() const { return layout < Layout::ByteLines; }

    std::optional<Codec> codec;  ///< Nothing if the first bytes are to say.
    Word max_expansion = kDefaultMaxExpansion;
    std::string encoding{kUtf8};
    Layout layout = Layout::TextLines;
    std::size_t skip_lines = 0;
    std::string comment;  ///< What a line that is no record starts with; empty for nothing.

    std::optional<std::string> json_member;  ///< The path to the array, if a document is around it.

    char delimiter = ',';
    bool has_escapes = false;
    bool has_header = false;
    bool matches_header = false;        ///< Whether the header must name the columns just as they are.
    std::size_t rows_under_header = 0;  ///< Of units or notes.
    bool keeps_blank_rows = false;
    std::vector<std::string> column_names;

    std::shared_ptr<const AvroSchema> avro_reader;
};

class Splitter {
public:
    virtual ~Splitter() = default;

    /// `last` says that no more will come, so that the final line needs no line end.
    virtual void append(std::string_view text, bool last) = 0;
    /// Null until a whole record has arrived. Throws where no later one could be trusted.
    virtual Record* next() = 0;
    virtual bool has_partial_record() const = 0;
    /// How much of what was appended it has yet to give out.
    virtual std::size_t pending_bytes() const = 0;
    /// Those dropped from between records, where they might have meant a row of NULLs.
    virtual std::size_t blank_rows() const { return 0; }
};

std::unique_ptr<Splitter> make_line_splitter(const Framing& framing);
std::unique_ptr<Splitter> make_json_splitter(const Framing& framing);
/// It gives the file's own schema as its first record only if `framing` has none to read with.
std::unique_ptr<Splitter> make_avro_splitter(const Framing& framing);
/// It gives the header as a record, unchecked, only if `framing` has no column names.
std::unique_ptr<Splitter> make_csv_splitter(const Framing& framing);

/// A name for each field of a header. An empty one gets its place, and a repeat a number.
std::vector<std::string> header_names(const CsvRecord& header);
/// Throws if the header cannot be read, or shows the columns to be in another order.
void check_header(const CsvRecord& header, const std::vector<std::string>& column_names, bool must_match);

}  // namespace tideline::connectors
