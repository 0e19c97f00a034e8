// The elements of a JSON array, alone or within a document, or values that follow each other over any number
// of lines. Only brackets and quotes are followed here: whether a record is valid is the decoder's question.
#include "connectors/framing/json_walker.h"
#include "connectors/framing/scanning_splitter.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

class JsonSplitter final : public ScanningSplitter {
public:
    explicit JsonSplitter(const Framing& framing)
        : skip_lines_(framing.skip_lines),
          member_(framing.json_member),
          is_array_(framing.layout == Layout::JsonArray),
          due_(is_array_ ? Due::Opening : Due::Value) {}

    Record* next() override {
        while (at < input.size()) {
            if (due_ != Due::RestOfValue) {
                pass_between_values();
            } else if (scan_value()) {
                return finish_value();
            }
        }
        if (last && due_ == Due::RestOfValue) return finish_value();
        if (last && is_array_ && due_ != Due::Nothing && due_ != Due::Opening)
            throw malformed("the array is never closed");
        if (last && document_.is_inside()) throw malformed("the document is never closed");
        return nullptr;
    }

    bool has_partial_record() const override { return due_ == Due::RestOfValue; }

private:
    enum class Due : std::uint8_t { Opening, ValueOrClosing, Value, RestOfValue, CommaOrClosing, Nothing };

    Error malformed(std::string_view cause) const {
        return Error(sqlstate::kInvalidTextRepresentation, "line {}: {}", line_, cause)
            .with_hint("If the file has a value on each line, add WITH (json_layout = 'lines').");
    }

    void consume() {
        const char c = input[at++];
        if (c == '\r' || (c == '\n' && previous_ != '\r')) ++line_;
        previous_ = c;
    }

    void pass_between_values() {
        const char c = input[at];
        if (member_ && (due_ == Due::Opening || due_ == Due::Nothing)) {
            if (line_ > skip_lines_) walk_document(c);
        } else if (!ascii::is_space(c) && line_ > skip_lines_) {
            due_ = after(c);
        }
        if (due_ == Due::RestOfValue) {
            record_.line = line_;
        } else {
            consume();
            start = at;
        }
    }

    /// Takes what is around the array. Another such document may follow, as the pages of an answer do.
    void walk_document(char c) {
        if (!document_.is_inside() && !ascii::is_space(c)) {
            if (c != '{') throw malformed("expected an object");
            due_ = Due::Opening;
        }
        if (c == '[' && document_.is_before_member() && document_.path() == *member_) {
            // To the walker the array is empty.
            document_.take('[');
            document_.take(']');
            due_ = Due::ValueOrClosing;
            return;
        }
        const bool was_inside = document_.is_inside();
        document_.take(c);
        if (was_inside && !document_.is_inside() && due_ == Due::Opening) {
            throw Error(sqlstate::kDataException, R"(line {}: the document has no array "{}")", line_,
                        *member_)
                .with_hint("The option json_member names it.");
        }
    }

    Due after(char c) const {
        if (due_ == Due::Nothing) throw malformed("more follows the end of the array");
        if (due_ == Due::Opening)
            return c == '[' ? Due::ValueOrClosing : throw malformed("expected an array");
        if (c == ']' && due_ != Due::Value) return Due::Nothing;
        if (due_ == Due::CommaOrClosing)
            return c == ',' ? Due::Value : throw malformed(R"(expected "," or "]" after an element)");
        if (c == ',' || c == ']' || c == '}')
            throw malformed(fmt::format("expected a value before \"{}\"", c));
        return Due::RestOfValue;
    }

    /// Whether the value ends in what has arrived.
    bool scan_value() {
        while (at < input.size()) {
            if (at - start > kMaxRecordBytes) throw record_too_long(record_.line);
            const char c = input[at];
            const bool closes = c == ']' || c == '}';
            if (!in_string_ && depth_ == 0 && (closes || c == ',' || ascii::is_space(c))) return true;
            consume();
            if (in_string_) {
                in_string_ = escaped_ || c != '"';
                escaped_ = !escaped_ && c == '\\';
            } else if (c == '"') {
                in_string_ = true;
            } else if (c == '[' || c == '{') {
                ++depth_;
            } else if (closes && --depth_ == 0) {
                return true;
            }
        }
        return false;
    }

    Record* finish_value() {
        record_.value = std::string_view(input).substr(start, at - start);
        start = at;
        if (is_array_) ++record_.element;
        due_ = is_array_ ? Due::CommaOrClosing : Due::Value;
        return &record_;
    }

    std::size_t skip_lines_;
    std::optional<std::string> member_;
    JsonWalker document_;
    bool is_array_;
    Due due_;
    std::size_t line_ = 1;
    std::size_t depth_ = 0;
    char previous_ = 0;
    bool in_string_ = false;
    bool escaped_ = false;
    Record record_;
};

}  // namespace

std::unique_ptr<Splitter> make_json_splitter(const Framing& framing) {
    return std::make_unique<JsonSplitter>(framing);
}

}  // namespace tideline::connectors
