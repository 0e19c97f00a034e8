#include "core/rows/row_encoding.h"

#include "core/error.h"
#include "core/zigzag.h"

namespace tideline {
namespace {

// Each value starts with one of these, or else with the length of its bytes.
constexpr Word kEncodedNull = -1;
constexpr Word kEncodedWord = 0;

Error damaged_row() {
    return {sqlstate::kDataCorrupted, "a saved row is damaged"};
}

Word take_encoded_number(std::string_view& encoded) {
    const std::optional<Word> number = zigzag::take(encoded);
    return number ? *number : throw damaged_row();
}

}  // namespace

std::string encode_row(const Row& row) {
    std::string encoded;
    for (const Value& value : row) {
        if (value.is_null()) {
            zigzag::append(kEncodedNull, encoded);
        } else if (value.bytes().empty()) {
            zigzag::append(kEncodedWord, encoded);
            zigzag::append(value.word(), encoded);
        } else {
            zigzag::append_bytes(value.bytes(), encoded);
        }
    }
    return encoded;
}

Row decode_row(std::string_view encoded) {
    Row row;
    while (!encoded.empty()) {
        const Word head = take_encoded_number(encoded);
        if (head == kEncodedNull) {
            row.emplace_back();
        } else if (head == kEncodedWord) {
            row.emplace_back(take_encoded_number(encoded));
        } else {
            if (head < 0 || head > std::ssize(encoded)) throw damaged_row();
            row.emplace_back(std::string(encoded.substr(0, head)));
            encoded.remove_prefix(head);
        }
    }
    return row;
}

}  // namespace tideline
