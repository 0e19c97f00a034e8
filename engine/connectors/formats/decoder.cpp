#include "connectors/formats/decoder.h"

#include "core/values/utf8.h"

namespace tideline::connectors {

constexpr std::size_t kLongestDecodingMessage = 200;

void Decoder::push_null(std::size_t column, Column& out) const {
    if (columns_[column].not_null)
        throw Error(sqlstate::kNotNullViolation, "it is empty, but declared NOT NULL");
    out.push_null();
}

Error Decoder::in_column(std::size_t column, const Error& cause) const {
    return Error(cause.state, "column \"{}\": {}", columns_[column].name,
                 utf8::clip(cause.message, kLongestDecodingMessage));
}

void check_text(std::string_view text) {
    if (const std::size_t at = utf8::find_invalid(text); at != std::string_view::npos)
        throw Error(sqlstate::kCharacterNotInRepertoire,
                    "byte {} is a NUL, or is not text in the source's encoding", at + 1);
}

}  // namespace tideline::connectors
